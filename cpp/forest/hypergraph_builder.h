#pragma once

#include <span>
#include <vector>

#include "base/limits.h"
#include "forest/hypergraph.h"

namespace jointdec {

// Collects edges bottom-up, and then keeps those that lead to the goal.
//
// A node must have all its edges before it is a tail, and must be added after its tails.
// The edges of several heads may be mixed.
class HypergraphBuilder {
 public:
  void clear();

  NodeId add_node(uint32_t place) {
    if (best_.size() >= limits::kHypotheses) fail_too_large();
    best_.push_back(-kInfinity);
    places_.push_back(place);
    return static_cast<NodeId>(best_.size() - 1);
  }

  void add_edge(NodeId head, const Rule* rule, double score, LmScores lm,
                std::span<const NodeId> tails) {
    if (edges_.size() >= limits::kEdges || tail_ids_.size() >= limits::kTails) fail_too_large();
    const auto first_tail = static_cast<uint32_t>(tail_ids_.size());
    edges_.push_back({rule, score, head, first_tail, static_cast<uint32_t>(tails.size()), lm});
    for (NodeId tail : tails) {
      tail_ids_.push_back(tail);
      score += best_[tail];
    }
    if (score > best_[head]) best_[head] = score;
  }

  NodeId node_count() const { return static_cast<NodeId>(best_.size()); }
  // The score of the node's best derivation so far.
  double best(NodeId node) const { return best_[node]; }

  struct Pruning {
    double margin = kInfinity;  // keeps edges of derivations within this of the best one
    size_t edges = 0;           // narrows the margin to keep about this many; 0 is no limit
  };
  // `goal` must have an edge. The builder keeps its contents.
  Hypergraph build(NodeId goal, std::shared_ptr<const ForestContext> context, bool has_lm,
                   Pruning pruning) const;
  Hypergraph build(NodeId goal, std::shared_ptr<const ForestContext> context, bool has_lm) const {
    return build(goal, std::move(context), has_lm, Pruning());
  }

  [[noreturn]] static void fail_too_large();

 private:
  std::vector<double> best_;
  std::vector<uint32_t> places_;
  std::vector<Hypergraph::Edge> edges_;
  std::vector<NodeId> tail_ids_;
};

}  // namespace jointdec
