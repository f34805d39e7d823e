#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include "forest/context.h"
#include "forest/rule.h"

namespace jointdec {

using NodeId = uint32_t;
using EdgeId = uint32_t;

inline constexpr NodeId kNoNode = UINT32_MAX;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// An edge's parts of the features `lm` and `class_lm`.
struct LmScores {
  float words = 0, classes = 0;
};

// Derivations, packed, with one rule on each edge. Nodes are in topological order and the goal
// is last. Edges are sorted by head, so a pass in either direction is a plain loop. Every node
// and edge is part of some derivation. HypergraphBuilder makes one.
struct Hypergraph {
  struct Node {
    EdgeId first_edge, end_edge;
    uint32_t place;
  };
  struct Edge {
    const Rule* rule;
    double score;  // weights · this edge's own features
    NodeId head;
    uint32_t first_tail, arity;
    LmScores lm;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::vector<NodeId> tail_ids;
  bool has_lm = false;  // whether the edges have the language models' features
  std::shared_ptr<const ForestContext> context;

  NodeId goal() const { return static_cast<NodeId>(nodes.size() - 1); }
  auto incoming(NodeId node) const {
    return std::views::iota(nodes[node].first_edge, nodes[node].end_edge);
  }
  // In source order: symbol::variable(k) in the rule's target stands for tails(edge)[k].
  std::span<const NodeId> tails(const Edge& edge) const {
    return {tail_ids.data() + edge.first_tail, edge.arity};
  }
  const Place& place(NodeId node) const { return context->places[nodes[node].place]; }

  // Appends the edge's own features, which are rebuilt for each call. An id may come twice.
  void append_features(const Edge& edge, std::vector<FeatureValue>& features) const;
};

}  // namespace jointdec
