#include "tuning/candidates.h"

#include <cmath>

#include "forest/inside.h"
#include "forest/kbest.h"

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

// For each node below `roots`, a row of the expected features of its derivations.
std::vector<double> expected_features(const Hypergraph& graph,
                                      std::span<const StringSums::Sum> roots,
                                      EdgeFeatures& features, const Stop& stop) {
  std::vector<bool> needed(graph.nodes.size());
  for (const auto& root : roots) needed[root.node] = true;
  for (const Hypergraph::Edge& edge : graph.edges | std::views::reverse) {
    if (!needed[edge.head]) continue;
    for (NodeId tail : graph.tails(edge)) needed[tail] = true;
  }
  const size_t width = features.width();
  const std::vector<double> masses = inside(graph, LogSemiring());
  std::vector<double> rows(graph.nodes.size() * width);
  for (EdgeId id = 0; id < graph.edges.size(); ++id) {
    const Hypergraph::Edge& edge = graph.edges[id];
    if (!needed[edge.head]) continue;
    stop.check();
    double log_share = edge.score - masses[edge.head];
    for (NodeId tail : graph.tails(edge)) log_share += masses[tail];
    const double share = std::exp(log_share);
    double* row = &rows[edge.head * width];
    const auto own = features[id];
    for (size_t f = 0; f < width; ++f) row[f] += share * own[f];
    for (NodeId tail : graph.tails(edge)) {
      for (size_t f = 0; f < width; ++f) row[f] += share * rows[tail * width + f];
    }
  }
  return rows;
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

void add_sums(const StringSums& sums, size_t count, size_t derivations, const Stop& stop,
              Candidates& candidates) {
  const Hypergraph& graph = sums.graph;
  const auto roots = std::span(sums.translations).first(std::min(count, sums.translations.size()));
  EdgeFeatures features(graph);
  const size_t width = features.width();
  const std::vector<double> expected = expected_features(graph, roots, features, stop);
  KBest kbest(graph, KBest::kAllDerivations);
  for (const auto& [node, log_mass] : roots) {
    std::vector<double> rest(&expected[node * width], &expected[node * width] + width);
    double rest_share = 1;
    for (size_t rank = 0; rank < derivations; ++rank) {
      const auto entry = kbest.find(node, rank, stop);
      if (!entry) break;
      const Derivation derivation = kbest.derivation(*entry);
      if (rank == 0) add_translation(target_text(graph, derivation), candidates);
      const std::vector<double> values = features.sum(derivation);
      add_term(values, 0, candidates);
      const double share = std::exp(entry->score - log_mass);
      rest_share -= share;
      for (size_t f = 0; f < width; ++f) rest[f] -= share * values[f];
    }
    if (rest_share < kSmallestRest) continue;
    double entropy = log_mass + std::log(rest_share);
    for (size_t f = 0; f < width; ++f) {
      rest[f] /= rest_share;
      entropy -= graph.context->run->weights[f] * rest[f];
    }
    add_term(rest, entropy, candidates);
  }
}

}  // namespace jointdec::tuning
