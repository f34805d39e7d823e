#include "forest/pruning.h"

#include <algorithm>
#include <tuple>

#include "forest/hypergraph_builder.h"

namespace jointdec {

Hypergraph keep_edges(const Hypergraph& graph, const std::vector<bool>& marked) {
  HypergraphBuilder builder;
  for (NodeId node = 0; node < graph.nodes.size(); ++node) {
    builder.add_node(graph.nodes[node].place);
    for (EdgeId id : graph.incoming(node)) {
      const Hypergraph::Edge& edge = graph.edges[id];
      if (marked[id]) builder.add_edge(node, edge.rule, edge.score, edge.lm, graph.tails(edge));
    }
  }
  return builder.build(graph.goal(), graph.context, graph.has_lm);
}

std::vector<bool> mark_best_through(const Hypergraph& graph, const BestPaths& best,
                                    const std::vector<double>& priorities, double least,
                                    size_t count) {
  std::vector<EdgeId> chosen;
  for (EdgeId id = 0; id < priorities.size(); ++id) {
    if (priorities[id] >= least) chosen.push_back(id);
  }
  if (chosen.size() > count) {
    std::ranges::nth_element(chosen, chosen.begin() + count, [&](EdgeId a, EdgeId b) {
      return std::tie(priorities[a], a) > std::tie(priorities[b], b);
    });
    chosen.resize(count);
  }

  std::vector<bool> marked(graph.edges.size());
  for (EdgeId id : chosen) marked[id] = true;
  for (EdgeId id = 0; id < graph.nodes.back().first_edge; ++id) {
    if (marked[id]) marked[best.best_outgoing[graph.edges[id].head]] = true;
  }
  marked[best.best_incoming.back()] = true;
  for (EdgeId id = marked.size(); id-- > 0;) {
    if (!marked[id]) continue;
    for (NodeId tail : graph.tails(graph.edges[id])) marked[best.best_incoming[tail]] = true;
  }
  return marked;
}

Hypergraph prune_by_posterior(const Distribution& distribution, double least, size_t count) {
  const Hypergraph& graph = distribution.graph();
  const std::vector<double> posteriors = distribution.posteriors().edges;
  return keep_edges(graph, mark_best_through(graph, BestPaths(graph), posteriors, least, count));
}

}  // namespace jointdec
