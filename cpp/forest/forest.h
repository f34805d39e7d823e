#pragma once

#include <memory>
#include <span>
#include <vector>

#include "forest/hypergraph.h"

namespace jointdec {

// What the models match in one sentence, before the language model. An edge is a bundle: one
// match with its tails, and all the rules for it. Node n lies at context->places[n]. Nodes are
// in topological order, each has an edge, and the goal is last; some may not lead to it.
struct Forest {
  struct Bundle {
    const Rule* rules;  // best estimate first
    uint32_t rule_count, first_tail, arity;
  };

  std::vector<EdgeId> first_edges{0};  // of each node, and one more for the end
  std::vector<Bundle> edges;
  std::vector<NodeId> tail_ids;
  std::shared_ptr<ForestContext> context;
  bool may_lack_edges = false;  // whether edges were pruned while it was matched

  NodeId node_count() const { return static_cast<NodeId>(first_edges.size() - 1); }
  NodeId goal() const { return node_count() - 1; }
  auto incoming(NodeId node) const {
    return std::views::iota(first_edges[node], first_edges[node + 1]);
  }
  std::span<const NodeId> tails(const Bundle& edge) const {
    return {tail_ids.data() + edge.first_tail, edge.arity};
  }

  // Expands each bundle into one edge for each of its rules.
  Hypergraph unbundle() const;
};

// Throws LimitError if a forest of this size is past the limits.
void check_forest_size(size_t edges, size_t tails);

// The edges of a node that is not in the forest yet, since its tails may still be coming.
class PendingNode {
 public:
  void add_edge(std::span<const Rule> rules, std::span<const NodeId> tails);
  bool empty() const { return edges_.empty(); }
  // Gives kNoNode if there is no edge. Afterwards this is empty again.
  NodeId commit(Forest& forest, Place place);

 private:
  std::vector<Forest::Bundle> edges_;
  std::vector<NodeId> tail_ids_;
};

}  // namespace jointdec
