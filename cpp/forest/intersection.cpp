#include "forest/intersection.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash_index.h"
#include "forest/hypergraph_builder.h"

namespace jointdec {
namespace {

// Parses the string bottom-up with the target sides of the edges. Nodes come in their order.
class StringParser {
 public:
  StringParser(std::shared_ptr<const ForestContext> context, const std::vector<std::string>& words,
               const Stop& stop)
      : context_(std::move(context)), stop_(stop) {
    if (words.size() > limits::kTranslationWords) {
      throw LimitError(concat("the translation has ", words.size(), " words, and the limit is ",
                              limits::kTranslationWords));
    }
    occurs_.resize(context_->run->target_words.size() + context_->copied_words.size());
    for (const std::string& word : words) {
      const WordId id = context_->find_target_word(word);
      has_unknown_word_ |= id == Vocabulary::kAbsent;
      if (id != Vocabulary::kAbsent) occurs_[id] = true;
      words_.push_back(id);
    }
  }

  bool has_unknown_word() const { return has_unknown_word_; }
  bool has_words_of(const Rule& rule) const {
    return std::ranges::all_of(rule.target(), [&](Symbol part) {
      return !symbol::is_word(part) || occurs_[symbol::id(part)];
    });
  }
  bool has_items(std::span<const NodeId> tails) const {
    return std::ranges::none_of(tails, [&](NodeId tail) { return items_of(tail).empty(); });
  }

  void open_node(uint32_t place) {
    place_ = place;
    role_ = context_->places[place].role;
    index_.clear();
  }

  void add_edge(const Rule& rule, double score, LmScores lm, std::span<const NodeId> tails) {
    edge_ = {&rule, score, lm, tails};
    chosen_.resize(tails.size());
    const std::span<const Symbol> target = rule.target();
    if (role_ == Place::kGlue || role_ == Place::kGoal) return extend(0, 0, 0);
    if (target.empty() || symbol::is_word(target[0])) {
      for (uint32_t begin = 0; begin <= words_.size(); ++begin) {
        if (target.empty() || has_word_at(begin, target[0])) extend(0, begin, begin);
      }
      return;
    }
    const uint32_t first = symbol::id(target[0]);
    for (const Item& item : items_of(tails[first])) {
      chosen_[first] = item.node;
      extend(1, item.span.begin, item.span.end);
    }
  }

  void close_node() {
    std::ranges::sort(fresh_, {}, &Item::span);
    items_.insert(items_.end(), fresh_.begin(), fresh_.end());
    fresh_.clear();
    starts_.push_back(items_.size());
  }

  std::optional<Hypergraph> finish(bool has_lm) const {
    const std::span<const Item> whole = items_of(starts_.size() - 2);
    if (whole.empty()) return std::nullopt;
    return builder_.build(whole[0].node, context_, has_lm);
  }

 private:
  struct Item {
    Span span;    // in the string
    NodeId node;  // in the builder
  };

  std::span<const Item> items_of(NodeId node) const {
    return {items_.data() + starts_[node], items_.data() + starts_[node + 1]};
  }
  bool has_word_at(uint32_t position, Symbol word) const {
    return position < words_.size() && words_[position] == symbol::id(word);
  }

  // The rule's symbols before `at` spell the string from `begin` to `end`.
  void extend(uint32_t at, uint32_t begin, uint32_t end) {
    const std::span<const Symbol> target = edge_.rule->target();
    for (; at < target.size() && symbol::is_word(target[at]); ++at, ++end) {
      if (!has_word_at(end, target[at])) return;
    }
    if (at == target.size()) return add_item({begin, end});
    stop_.check();
    if (++steps_ > limits::kForcingSteps) {
      throw LimitError(concat("the rules fit the translation in more ways than the limit of ",
                              limits::kForcingSteps),
                       "lower the table limit, or split the sentence");
    }
    const uint32_t tail = symbol::id(target[at]);
    const auto begin_of = [](const Item& item) { return item.span.begin; };
    for (const Item& item :
         std::ranges::equal_range(items_of(edge_.tails[tail]), end, {}, begin_of)) {
      chosen_[tail] = item.node;
      extend(at + 1, begin, item.span.end);
    }
  }

  void add_item(Span span) {
    if (role_ == Place::kGoal && span.end < words_.size()) return;
    const NodeId fresh = builder_.node_count();
    const NodeId node = index_.insert(mix_bits(uint64_t{span.begin} << 32 | span.end), fresh);
    if (node == fresh) fresh_.push_back({span, builder_.add_node(place_)});
    builder_.add_edge(node, edge_.rule, edge_.score, edge_.lm, chosen_);
  }

  const std::shared_ptr<const ForestContext> context_;
  const Stop& stop_;
  std::vector<WordId> words_;
  std::vector<bool> occurs_;
  bool has_unknown_word_ = false;
  size_t steps_ = 0;

  HypergraphBuilder builder_;
  std::vector<Item> items_, fresh_;  // by node, then by span
  std::vector<size_t> starts_{0};
  HashIndex index_;
  uint32_t place_ = 0;
  Place::Role role_ = Place::kSpan;
  struct {
    const Rule* rule;
    double score;
    LmScores lm;
    std::span<const NodeId> tails;
  } edge_{};
  std::vector<NodeId> chosen_;
};

}  // namespace

std::optional<Hypergraph> intersect(const Forest& forest, const std::vector<std::string>& words,
                                    const Stop& stop) {
  StringParser parser(forest.context, words, stop);
  if (parser.has_unknown_word()) return std::nullopt;
  // Many bundles have the same rules, so those that fit the string are picked out only once.
  HashIndex lists;
  std::vector<const Rule*> fitting;  // each list ends with null
  for (NodeId node = 0; node < forest.node_count(); ++node) {
    stop.check();
    parser.open_node(node);
    for (EdgeId id : forest.incoming(node)) {
      const Forest::Bundle& bundle = forest.edges[id];
      if (!parser.has_items(forest.tails(bundle))) continue;
      const uint64_t key = mix_bits(reinterpret_cast<uintptr_t>(bundle.rules)) + bundle.rule_count;
      size_t at = lists.insert(mix_bits(key), fitting.size());
      if (at == fitting.size()) {
        for (const Rule& rule : std::span(bundle.rules, bundle.rule_count)) {
          if (parser.has_words_of(rule)) fitting.push_back(&rule);
        }
        fitting.push_back(nullptr);
      }
      for (; fitting[at]; ++at) {
        parser.add_edge(*fitting[at], fitting[at]->score, {}, forest.tails(bundle));
      }
    }
    parser.close_node();
  }
  return parser.finish(false);
}

std::optional<Hypergraph> intersect(const Hypergraph& graph, const std::vector<std::string>& words,
                                    const Stop& stop) {
  StringParser parser(graph.context, words, stop);
  if (parser.has_unknown_word()) return std::nullopt;
  for (NodeId node = 0; node < graph.nodes.size(); ++node) {
    stop.check();
    parser.open_node(graph.nodes[node].place);
    for (EdgeId id : graph.incoming(node)) {
      const Hypergraph::Edge& edge = graph.edges[id];
      if (parser.has_items(graph.tails(edge)) && parser.has_words_of(*edge.rule)) {
        parser.add_edge(*edge.rule, edge.score, edge.lm, graph.tails(edge));
      }
    }
    parser.close_node();
  }
  return parser.finish(graph.has_lm);
}

}  // namespace jointdec
