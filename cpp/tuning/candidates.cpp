#include "tuning/candidates.h"

#include <cmath>
#include <stdexcept>

#include "forest/kbest.h"
#include "forest/storage.h"

namespace jointdec::tuning {
namespace {

constexpr uint32_t kNoRow = UINT32_MAX;
// The rest is found by subtraction, so a smaller share of the mass would be mostly rounding.
constexpr double kSmallestRest = 1e-4;

void add_term(std::span<const double> features, double offset, Candidates& candidates) {
  candidates.features.insert(candidates.features.end(), features.begin(), features.end());
  candidates.offsets.push_back(offset);
  ++candidates.term_counts.back();
}

void add_translation(std::string text, Candidates& candidates) {
  candidates.translations.push_back(std::move(text));
  candidates.term_counts.push_back(0);
}

void add_sum(const Hypergraph& graph, const SummedTranslations::Entry& entry,
             Candidates& candidates) {
  const std::vector<double> best = feature_values(graph, entry.derivation);
  add_translation(target_text(graph, entry.derivation), candidates);
  add_term(best, 0, candidates);
  const double best_share = std::exp(entry.derivation_score - entry.log_sum);
  if (1 - best_share < kSmallestRest) return;
  std::vector<double> rest = entry.expected_features;
  double entropy = entry.log_sum + std::log1p(-best_share);
  for (size_t id = 0; id < rest.size(); ++id) {
    rest[id] = (rest[id] - best_share * best[id]) / (1 - best_share);
    entropy -= graph.context->run->weights[id] * rest[id];
  }
  add_term(rest, entropy, candidates);
}

}  // namespace

EdgeFeatures::EdgeFeatures(const Hypergraph& graph)
    : graph_(graph),
      width_(graph.context->run->weights.size()),
      rows_(graph.edges.size(), kNoRow) {}

std::span<const float> EdgeFeatures::operator[](EdgeId edge) {
  if (rows_[edge] == kNoRow) {
    rows_[edge] = values_.size() / width_;
    values_.resize(values_.size() + width_);
    sparse_.clear();
    graph_.append_features(graph_.edges[edge], sparse_);
    for (auto [feature, value] : sparse_) values_[rows_[edge] * width_ + feature] += value;
  }
  return std::span(values_).subspan(rows_[edge] * width_, width_);
}

std::vector<double> EdgeFeatures::sum(const Derivation& derivation) {
  std::vector<double> total(width_);
  for (EdgeId edge : derivation) {
    const auto row = (*this)[edge];
    for (size_t f = 0; f < width_; ++f) total[f] += row[f];
  }
  return total;
}

void add_derivation(const Hypergraph& graph, const Derivation& derivation, EdgeFeatures& features,
                    Candidates& candidates) {
  add_translation(target_text(graph, derivation), candidates);
  add_term(features.sum(derivation), 0, candidates);
}

Candidates nbest_candidates(const Hypergraph& graph, EdgeFeatures& features, size_t count,
                            const Stop& stop) {
  Candidates candidates;
  KBest kbest(graph, KBest::kDistinctStrings);
  for (size_t rank = 0; rank < count; ++rank) {
    const auto entry = kbest.find(graph.goal(), rank, stop);
    if (!entry) break;
    add_derivation(graph, kbest.derivation(*entry), features, candidates);
  }
  return candidates;
}

Candidates kept_candidates(std::string_view stored, std::span<const double> weights, size_t count,
                           const Stop& stop) {
  Hypergraph graph = read_hypergraph(stored, "a search graph", stop);
  EdgeFeatures features(graph);
  if (weights.size() != features.width()) throw std::invalid_argument("the weights do not fit");
  std::vector<FeatureValue> values;
  for (Hypergraph::Edge& edge : graph.edges) {
    values.clear();
    graph.append_features(edge, values);
    edge.score = 0;
    for (const auto [id, value] : values) edge.score += weights[id] * value;
  }
  return nbest_candidates(graph, features, count, stop);
}

Candidates sum_candidates(const SummedTranslations& summed) {
  Candidates candidates;
  add_sum(summed.graph, summed.entries[summed.choice], candidates);
  for (size_t at = 0; at < summed.entries.size(); ++at) {
    if (at != summed.choice) add_sum(summed.graph, summed.entries[at], candidates);
  }
  return candidates;
}

SparseCandidates sparse_candidates(const Decoder& decoder, const Source& source,
                                   const Request& request, const Stop& stop) {
  if (!request.reranker) throw std::invalid_argument("the request has no second pass");
  Decoder::Search search(decoder, source, stop);
  Shortlist list = shortlist(search, request, stop);
  const Vocabulary sparse_names = list.rerank(*request.reranker, stop);
  SparseCandidates found;
  found.names = request.reranker->names();
  const size_t dense_count = found.names.size();
  for (WordId id = 0; id < sparse_names.size(); ++id) found.names.emplace_back(sparse_names[id]);

  const Reranker::Values& first = list.entries[0].reranked;
  std::vector<int> counts(sparse_names.size());
  for (const Shortlist::Entry& entry : list.entries) {
    const Reranker::Values& own = entry.reranked;
    found.translations.push_back(target_text(list.graph, entry.derivation));
    found.scores.push_back(entry.score - own.score);
    found.sizes.push_back(0);
    auto add = [&](uint32_t id, float value) {
      if (value == 0) return;
      found.ids.push_back(id), found.values.push_back(value), ++found.sizes.back();
    };
    for (size_t id = 0; id < dense_count; ++id) add(id, own.dense[id] - first.dense[id]);
    for (uint32_t id : own.sparse) ++counts[id];
    for (uint32_t id : first.sparse) --counts[id];
    for (const Reranker::Values* each : {&own, &first}) {
      for (uint32_t id : each->sparse) add(dense_count + id, std::exchange(counts[id], 0));
    }
  }
  return found;
}

}  // namespace jointdec::tuning
