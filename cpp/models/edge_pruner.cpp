#include "models/edge_pruner.h"

namespace jointdec {

void EdgePruner::offer(const RuleGroup& group, std::span<const NodeId> tails) {
  double estimate = group.estimate;
  for (NodeId tail : tails) estimate += inside(tail);
  if (!admits(group.head, estimate)) return;
  check_forest_size(edges_.size(), tails_.size());
  edges_.push_back({&group, estimate, static_cast<uint32_t>(tails_.size()),
                    static_cast<uint32_t>(tails.size())});
  for (NodeId tail : tails) tails_.push_back(tail);
  if (group.head >= best_by_label_.size()) best_by_label_.resize(group.head + 1, kNone);
  best_by_label_[group.head] = std::max(best_by_label_[group.head], estimate);
  if (estimate <= threshold_) return;
  if (best_.size() == limit_) {
    std::ranges::pop_heap(best_, std::greater());
    best_.pop_back();
  }
  best_.push_back(estimate);
  std::ranges::push_heap(best_, std::greater());
  if (best_.size() == limit_) threshold_ = best_.front();
}

void EdgePruner::estimate_new_nodes() {
  for (NodeId node = inside_.size(); node < forest_.node_count(); ++node) {
    double best = kNone;
    for (EdgeId id : forest_.incoming(node)) {
      double estimate = forest_.edges[id].rules->estimate();
      for (NodeId tail : forest_.tails(forest_.edges[id])) estimate += inside_[tail];
      best = std::max(best, estimate);
    }
    inside_.push_back(best);
  }
}

}  // namespace jointdec
