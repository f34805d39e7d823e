#pragma once

#include <vector>

#include "forest/forest.h"

namespace jointdec {

// What the search may spend on one node. Widths are distances below the node's best score.
struct Budget {
  uint32_t pops = UINT32_MAX, hypotheses = UINT32_MAX;
  double pop_width = kInfinity, beam_width = kInfinity;
};

// Turns a pop limit into a budget for each node. All of a budget grows with the pop limit, so that
// one number trades time for score. Widths are multiples of the LM's weight, because only the LM
// makes estimates err; so scaling all weights changes nothing.
class Budgets {
 public:
  void plan(const Forest& forest, uint32_t pop_limit, double lm_weight);

  bool leads_to_goal(NodeId node) const { return slack_[node] < kInfinity; }
  // A node that is not worth a search has no pops.
  Budget operator[](NodeId node) const;

 private:
  void find_slack(const Forest& forest, double lm_weight);

  Budget widest_;
  // How far the best derivation through each node lies below its group's best, by estimates.
  std::vector<double> slack_;
  std::vector<double> best_, edge_scores_;
};

}  // namespace jointdec
