#include "forest/hypergraph_builder.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace jointdec {

void HypergraphBuilder::clear() {
  best_.clear();
  places_.clear();
  edges_.clear();
  tail_ids_.clear();
}

void HypergraphBuilder::fail_too_large() {
  throw LimitError(concat("the search outgrew the limit of ", limits::kHypotheses,
                          " hypotheses or ", limits::kEdges, " edges"),
                   "set a pop limit and a table limit, or lower them");
}

Hypergraph HypergraphBuilder::build(NodeId goal, std::shared_ptr<const ForestContext> context,
                                    bool has_lm, Pruning pruning) const {
  // The slack of a node or edge is how far the best derivation through it lies below the best of
  // all. Sums are taken in add_edge's order, so a node's best edge has exactly the node's slack.
  std::vector<double> slack(goal + 1, kInfinity);
  std::vector<std::pair<double, EdgeId>> kept;
  slack[goal] = 0;
  for (EdgeId id = edges_.size(); id-- > 0;) {
    const Hypergraph::Edge& edge = edges_[id];
    if (edge.head > goal || slack[edge.head] == kInfinity) continue;
    const std::span<const NodeId> tails(tail_ids_.data() + edge.first_tail, edge.arity);
    double score = edge.score;
    for (NodeId tail : tails) score += best_[tail];
    const double edge_slack = slack[edge.head] + (best_[edge.head] - score);
    if (edge_slack > pruning.margin) continue;
    kept.emplace_back(edge_slack, id);
    for (NodeId tail : tails) slack[tail] = std::min(slack[tail], edge_slack);
  }
  if (pruning.edges > 0 && kept.size() > pruning.edges) {
    std::vector<double> slacks(kept.size());
    std::ranges::copy(kept | std::views::keys, slacks.begin());
    std::ranges::nth_element(slacks, slacks.begin() + pruning.edges);
    pruning.margin = slacks[pruning.edges];
    std::erase_if(kept, [&](const auto& edge) { return edge.first > pruning.margin; });
  }

  Hypergraph graph{.nodes = {}, .edges = {}, .tail_ids = {}, .has_lm = has_lm, .context = context};
  std::vector<NodeId> new_ids(goal + 1);  // at first, each node's number of edges
  for (EdgeId id : kept | std::views::values) ++new_ids[edges_[id].head];
  for (NodeId node = 0, first_edge = 0; node <= goal; ++node) {
    if (new_ids[node] == 0) continue;
    graph.nodes.push_back({first_edge, first_edge, places_[node]});
    first_edge += std::exchange(new_ids[node], graph.goal());
  }
  graph.edges.resize(kept.size());
  for (EdgeId id : kept | std::views::values | std::views::reverse) {
    Hypergraph::Edge edge = edges_[id];
    const uint32_t first_tail = std::exchange(edge.first_tail, graph.tail_ids.size());
    for (uint32_t i = 0; i < edge.arity; ++i) {
      graph.tail_ids.push_back(new_ids[tail_ids_[first_tail + i]]);
    }
    edge.head = new_ids[edge.head];
    graph.edges[graph.nodes[edge.head].end_edge++] = edge;
  }
  return graph;
}

}  // namespace jointdec
