#include "search/budget.h"

#include <algorithm>
#include <cmath>

#include "search/beams.h"

namespace jointdec {
namespace {

// These constants give the budget at a pop limit of kReferencePops. Each doubling of the limit adds
// a fixed amount to both widths.
constexpr double kReferencePops = 100;
constexpr double kHypotheses = 15, kPopWidth = 3.6, kBeamWidth = 2.5;
constexpr double kPopWidthPerDoubling = 0.45, kBeamWidthPerDoubling = 0.35;
// A node's pop width is reduced by this share of its slack. Its number of pops shrinks with the
// square of the share of the width that remains.
constexpr double kSlackShare = 0.7;
// The average gain in LM score, over the separate estimates, where two phrases meet.
constexpr double kJunctionGain = 0.4;

size_t junction_count(const Rule& rule) {
  const std::span<const Symbol> target = rule.target();
  size_t count = 0;
  for (size_t at = 1; at < target.size(); ++at) {
    count += !symbol::is_word(target[at - 1]) || !symbol::is_word(target[at]);
  }
  return count;
}

}  // namespace

void Budgets::plan(const Forest& forest, uint32_t pop_limit, double lm_weight) {
  find_slack(forest, lm_weight);
  if (pop_limit == 0) return;
  const double ratio = pop_limit / kReferencePops, doublings = std::log2(ratio);
  widest_ = {
      pop_limit,
      std::min<uint32_t>(std::ceil(kHypotheses * std::sqrt(ratio)), Beams::kMaxSize),
      lm_weight * (kPopWidth + kPopWidthPerDoubling * doublings),
      lm_weight * (kBeamWidth + kBeamWidthPerDoubling * doublings),
  };
}

Budget Budgets::operator[](NodeId node) const {
  Budget budget = widest_;
  budget.pop_width = std::max(0.0, budget.pop_width - kSlackShare * slack_[node]);
  const double share = budget.pop_width / widest_.pop_width;
  budget.pops = std::ceil(budget.pops * share * share);
  return budget;
}

void Budgets::find_slack(const Forest& forest, double lm_weight) {
  best_.assign(forest.node_count(), -kInfinity);
  edge_scores_.resize(forest.edges.size());
  for (NodeId node = 0; node < forest.node_count(); ++node) {
    for (EdgeId id : forest.incoming(node)) {
      const Forest::Bundle& edge = forest.edges[id];
      double score = edge.rules->estimate();
      if (edge.arity > 0) score += kJunctionGain * lm_weight * junction_count(*edge.rules);
      for (NodeId tail : forest.tails(edge)) score += best_[tail];
      edge_scores_[id] = score;
      best_[node] = std::max(best_[node], score);
    }
  }
  slack_.assign(forest.node_count(), kInfinity);
  slack_[forest.goal()] = 0;
  for (NodeId node = forest.node_count(); node-- > 0;) {
    if (slack_[node] == kInfinity) continue;
    for (EdgeId id : forest.incoming(node)) {
      // Groups do not compete before the goal: max-translation adds up their sums there.
      const double loss = node == forest.goal() ? 0 : best_[node] - edge_scores_[id];
      for (NodeId tail : forest.tails(forest.edges[id])) {
        slack_[tail] = std::min(slack_[tail], slack_[node] + loss);
      }
    }
  }
}

}  // namespace jointdec
