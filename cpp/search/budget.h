#pragma once

#include <algorithm>
#include <vector>

#include "forest/forest.h"

namespace jointdec {

// What the search may spend on one node. Widths are distances below the node's best score.
struct Budget {
  uint32_t pops = UINT32_MAX, hypotheses = UINT32_MAX;
  double pop_width = kInfinity, beam_width = kInfinity;
};

// The least priority with which a cell can still be popped. It must lie within the pop width of the
// best cell, and fewer cells than there are pops may lie above it.
class Floor {
 public:
  void reset(const Budget& budget) {
    budget_ = budget;
    value_ = -kInfinity;
    best_.clear();
  }
  double value() const { return value_; }

  // Takes note of a cell that is not below the floor.
  void raise(double priority) {
    value_ = std::max(value_, priority - budget_.pop_width);
    if (budget_.pops > kMostCounted) return;
    if (best_.size() < budget_.pops) {
      best_.push_back(priority);
      if (best_.size() < budget_.pops) return;
      std::ranges::make_heap(best_, std::greater());
    } else {
      std::ranges::pop_heap(best_, std::greater());
      best_.back() = priority;
      std::ranges::push_heap(best_, std::greater());
    }
    value_ = std::max(value_, best_.front());
  }

 private:
  static constexpr uint32_t kMostCounted = 64;  // With more pops, the width nearly always decides.

  Budget budget_;
  double value_ = -kInfinity;
  std::vector<double> best_;  // once it is full, a heap with the worst on top
};

// Turns a pop limit into a budget for each node. Every part of a budget grows with the pop limit,
// so that one number trades time for score. Widths are multiples of the LM's weight, because the LM
// is the only source of error in the estimates. Scaling all weights therefore changes no choice.
class Budgets {
 public:
  void plan(const Forest& forest, uint32_t pop_limit, double lm_weight);

  bool leads_to_goal(NodeId node) const { return slack_[node] < kInfinity; }
  std::span<const double> slacks() const { return slack_; }
  // A node that is not worth a search has no pops.
  Budget operator[](NodeId node) const;

 private:
  void find_slack(const Forest& forest, double lm_weight);

  Budget widest_;
  // The slack of a node is how far the best derivation through it lies below the best derivation of
  // its group. It is computed from the rules' estimates, without LM states.
  std::vector<double> slack_;
  std::vector<double> best_, edge_scores_;
};

}  // namespace jointdec
