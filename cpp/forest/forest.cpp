#include "forest/forest.h"

#include "base/error.h"
#include "forest/hypergraph_builder.h"

namespace jointdec {

void check_forest_size(size_t edges, size_t tails) {
  if (edges > limits::kEdges || tails > limits::kTails) {
    throw LimitError(concat("the rules match in more ways than the limit of ", limits::kEdges),
                     "lower the model's max_span");
  }
}

Hypergraph Forest::unbundle() const {
  HypergraphBuilder builder;
  for (NodeId node = 0; node < node_count(); ++node) {
    builder.add_node(node);
    for (EdgeId id : incoming(node)) {
      for (const Rule& rule : std::span(edges[id].rules, edges[id].rule_count)) {
        builder.add_edge(node, &rule, rule.score, {}, tails(edges[id]));
      }
    }
  }
  return builder.build(goal(), context, false);
}

void PendingNode::add_edge(std::span<const Rule> rules, std::span<const NodeId> tails) {
  check_forest_size(edges_.size(), tail_ids_.size());
  edges_.push_back({rules.data(), static_cast<uint32_t>(rules.size()),
                    static_cast<uint32_t>(tail_ids_.size()), static_cast<uint32_t>(tails.size())});
  for (NodeId tail : tails) tail_ids_.push_back(tail);
}

NodeId PendingNode::commit(Forest& forest, Place place) {
  if (edges_.empty()) return kNoNode;
  for (Forest::Bundle& edge : edges_) edge.first_tail += forest.tail_ids.size();
  forest.edges.insert(forest.edges.end(), edges_.begin(), edges_.end());
  forest.tail_ids.insert(forest.tail_ids.end(), tail_ids_.begin(), tail_ids_.end());
  check_forest_size(forest.edges.size(), forest.tail_ids.size());
  forest.first_edges.push_back(forest.edges.size());
  forest.context->places.push_back(std::move(place));
  edges_.clear();
  tail_ids_.clear();
  return forest.goal();
}

}  // namespace jointdec
