#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "forest/forest.h"
#include "models/label.h"

namespace jointdec {

// Target labels multiply a span's edges, and the search can try only a few. This keeps the `limit`
// best by their inside estimates, and also the best edge of each label. Every node of the unpruned
// forest is therefore still made, so no rule loses a tail, and no fallback rule is added that the
// unpruned forest lacks.
class EdgePruner {
 public:
  EdgePruner(const Forest& forest, uint32_t limit) : forest_(forest), limit_(limit) {}

  // The estimate of a node's best derivation.
  double inside(NodeId node) {
    if (node >= inside_.size()) estimate_new_nodes();
    return inside_[node];
  }

  // Whether an edge with this estimate is good enough so far.
  bool admits(Label head, double estimate) const {
    return estimate > threshold_ || head >= best_by_label_.size() ||
           estimate > best_by_label_[head];
  }
  void offer(const RuleGroup& group, std::span<const NodeId> tails);

  // Calls keep(group, tails) for the edges that stay, and starts afresh.
  template <class Keep>
  void flush(Keep keep) {
    for (const Edge& edge : edges_) {
      double& best = best_by_label_[edge.group->head];
      if (edge.estimate < threshold_ && edge.estimate != best) continue;
      if (edge.estimate == best) best = kNone;
      keep(*edge.group, std::span(tails_).subspan(edge.first_tail, edge.arity));
    }
    edges_.clear();
    tails_.clear();
    best_.clear();
    threshold_ = kNone;
  }

 private:
  static constexpr double kNone = -std::numeric_limits<double>::infinity();

  struct Edge {
    const RuleGroup* group;
    double estimate;
    uint32_t first_tail, arity;
  };

  void estimate_new_nodes();

  const Forest& forest_;
  const uint32_t limit_;
  std::vector<double> inside_;  // by node
  std::vector<Edge> edges_;
  std::vector<NodeId> tails_;
  std::vector<double> best_;  // a heap of the best estimates, with the worst on top
  std::vector<double> best_by_label_;
  double threshold_ = kNone;  // the top of that heap, once it is full
};

}  // namespace jointdec
