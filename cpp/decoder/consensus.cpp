#include "decoder/consensus.h"

#include <map>

#include "forest/kbest.h"
#include "forest/pruning.h"

namespace jointdec {
namespace {

// In a model's view, each rule of another model in its group costs this many nats.
constexpr double kForeignRuleCost = 4;

// Copies of the graph whose scores are log probabilities, up to a constant.
std::vector<Hypergraph> model_views(const Hypergraph& graph, double scale) {
  std::map<int, int> groups;  // of the models that have an edge
  for (const Hypergraph::Edge& edge : graph.edges) {
    const int model = edge.rule->origin->model;
    if (model != kNoModel) groups.try_emplace(model, graph.place(edge.head).group);
  }
  if (groups.empty()) groups.emplace(kNoModel, kNoGroup);  // the sentence is blank

  std::vector<Hypergraph> views;
  for (const auto& [model, group] : groups) {
    for (Hypergraph::Edge& edge : views.emplace_back(graph).edges) {
      const int owner = edge.rule->origin->model;
      edge.score = scale * edge.score - (owner != kNoModel && owner != model) * kForeignRuleCost;
      const bool is_goal = edge.head == graph.goal() && edge.arity > 0;
      if (is_goal && graph.place(graph.tails(edge)[0]).group != group) edge.score = -kInfinity;
    }
  }
  return views;
}

std::vector<bool> mark_best_derivations(const Hypergraph& graph, size_t edges) {
  const BestPaths best(graph);
  std::vector<double> through;
  for (const Hypergraph::Edge& edge : graph.edges) {
    through.push_back(best.outside[edge.head] + edge.score);
    for (NodeId tail : graph.tails(edge)) through.back() += best.inside[tail];
  }
  return mark_best_through(graph, best, through, std::numeric_limits<double>::lowest(), edges);
}

std::vector<double> mean_posteriors(const Hypergraph& split, const EdgeNgrams& ngrams, double scale,
                                    const Stop& stop) {
  const std::vector<Hypergraph> views = model_views(split, scale);
  std::vector<double> mean(ngrams.all().size());
  for (const Hypergraph& view : views) {
    const std::vector<double> own = ngram_posteriors(Distribution(view, 1), ngrams, stop);
    for (size_t id = 0; id < mean.size(); ++id) mean[id] += own[id] / views.size();
  }
  return mean;
}

}  // namespace

Hypergraph prune_for_consensus(const Hypergraph& graph, double scale, size_t edges) {
  std::vector<bool> kept = mark_best_derivations(graph, edges);
  for (const Hypergraph& view : model_views(graph, scale)) {
    const std::vector<bool> marked = mark_best_derivations(view, edges);
    for (EdgeId id = 0; id < kept.size(); ++id) kept[id] = kept[id] || marked[id];
  }
  return keep_edges(graph, kept);
}

Shortlist consensus_translations(Hypergraph graph, const ConsensusWeights& weights, size_t count,
                                 const Stop& stop) {
  Shortlist list(std::move(graph));
  const Hypergraph& split = list.graph;
  const EdgeNgrams ngrams(split, stop);
  const std::vector<double> posteriors = mean_posteriors(split, ngrams, weights.scale, stop);
  auto add_features = [&](EdgeId edge, ConsensusFeatures& features) {
    features[0] += split.edges[edge].rule->size - split.edges[edge].arity;
    for (uint32_t ngram : ngrams.of(edge)) features[ngrams.all()[ngram].size] += posteriors[ngram];
  };

  Hypergraph rescored = split;
  for (EdgeId edge = 0; edge < split.edges.size(); ++edge) {
    ConsensusFeatures features{};
    add_features(edge, features);
    for (size_t i = 0; i < features.size(); ++i) {
      rescored.edges[edge].score += weights.features[i] * features[i];
    }
  }

  KBest kbest(rescored, KBest::kDistinctStrings);
  while (list.entries.size() < count) {
    const auto entry = kbest.find(rescored.goal(), list.entries.size(), stop);
    if (!entry) break;
    const Derivation derivation = kbest.derivation(*entry);
    ConsensusFeatures features{};
    for (EdgeId edge : derivation) add_features(edge, features);
    list.add({derivation, entry->score, {features.begin(), features.end()}});
  }
  return list;
}

}  // namespace jointdec
