#include "features/reranker.h"

#include <numeric>

#include "features/rule_feature.h"

namespace jointdec {
namespace {

enum OwnValue { kSparse, kWords, kLm, kClassLm };

}  // namespace

Reranker::Reranker(std::vector<Named> features, const std::map<std::string, double>& weights)
    : features_(std::move(features)),
      names_{"rerank.sparse", "rerank.words", "rerank.lm", "rerank.class_lm"} {
  for (const auto& [prefix, feature] : features_) {
    first_values_.push_back(names_.size());
    for (const std::string& name : feature->names()) names_.push_back(prefix + '.' + name);
  }
  for (const std::string& name : names_) {
    weights_.push_back(weights.contains(name) ? weights.at(name) : 0);
  }
  for (const auto& [name, weight] : weights) {
    if (name.find(' ') == std::string::npos) continue;
    sparse_names_.add(name);
    sparse_weights_.push_back(weight);
  }
}

Reranker::Sentence::Sentence(const Reranker& reranker, const ForestContext& context)
    : reranker_(reranker) {
  for (const auto& [_, feature] : reranker.features_) scorers_.push_back(feature->start(context));
}

Reranker::Values Reranker::Sentence::score(const Hypergraph& graph, const Derivation& derivation) {
  ends_ = subtree_ends(graph, derivation);
  words_.clear();
  links_.clear();
  spell(graph, derivation, 0);

  values_ = {0, std::vector<double>(reranker_.names_.size()), {}};
  values_.dense[kWords] = words_.size();
  for (EdgeId id : derivation) {
    values_.dense[kLm] += graph.edges[id].lm.words;
    values_.dense[kClassLm] += graph.edges[id].lm.classes;
  }
  for (feature_ = 0; feature_ < scorers_.size(); ++feature_) {
    scorers_[feature_]->score({graph, derivation, words_, links_}, *this);
  }
  values_.score = std::inner_product(values_.dense.begin(), values_.dense.end(),
                                     reranker_.weights_.begin(), 0.0);
  return std::move(values_);
}

void Reranker::Sentence::add(size_t index, double value) {
  values_.dense[reranker_.first_values_[feature_] + index] += value;
}

void Reranker::Sentence::count(std::initializer_list<std::string_view> parts) {
  name_ = reranker_.features_[feature_].first;
  for (char separator = '.'; std::string_view part : parts) {
    (name_ += std::exchange(separator, ' ')) += part;
  }
  const WordId id = sparse_names_.add(name_);
  if (id == sparse_weights_.size()) {
    const WordId known = reranker_.sparse_names_.find(name_);
    sparse_weights_.push_back(known == Vocabulary::kAbsent ? 0 : reranker_.sparse_weights_[known]);
  }
  values_.sparse.push_back(id);
  values_.dense[kSparse] += sparse_weights_[id];
}

// Appends the words and links of the subtree that starts at derivation[at].
void Reranker::Sentence::spell(const Hypergraph& graph, const Derivation& derivation, uint32_t at) {
  const Hypergraph::Edge& edge = graph.edges[derivation[at]];
  uint32_t word = 0;
  bool knows_positions = false;  // The recursion overwrites them.
  for (Symbol part : edge.rule->target()) {
    if (!symbol::is_word(part)) {
      uint32_t tail = at + 1;
      for (uint32_t skipped = 0; skipped < symbol::id(part); ++skipped) tail = ends_[tail];
      spell(graph, derivation, tail);
      knows_positions = false;
      continue;
    }
    if (!std::exchange(knows_positions, true)) {
      gaps_.clear();
      for (NodeId tail : graph.tails(edge)) gaps_.push_back(graph.place(tail).span);
      find_own_positions(graph.place(edge.head).span, gaps_, positions_);
    }
    const uint32_t target = words_.size();
    const std::vector<WordLink>& links = links_of(*edge.rule);
    for (const auto [from, to] : links) {
      if (to == word && from < positions_.size()) links_.push_back({positions_[from], target});
    }
    // A rule that comes without an alignment links all its words.
    for (size_t i = 0; links.empty() && i < positions_.size(); ++i) {
      links_.push_back({positions_[i], target});
    }
    words_.push_back(symbol::id(part));
    ++word;
  }
}

const std::vector<WordLink>& Reranker::Sentence::links_of(const Rule& rule) {
  const uint64_t key = mix_bits(reinterpret_cast<uintptr_t>(&rule));
  const uint32_t id = rule_ids_.insert(key, rule_links_.size());
  if (id == rule_links_.size()) rule_links_.push_back(rule.origin->links(rule));
  return rule_links_[id];
}

}  // namespace jointdec
