#include "index/side_rules.h"

#include <algorithm>
#include <tuple>

#include "grammar/rule_source.h"

namespace jointdec {

SideRules::Counted& SideRules::add() {
  if (size_ == rules_.size()) rules_.emplace_back();
  return rules_[size_++];
}

void SideRules::add_occurrence(const TableRule& rule) {
  ++side_count;
  // Neighbours are often equal, and merging them here spares their sorting.
  for (Counted& each : rules().last(std::min<size_t>(size_, 4))) {
    if (each.rule.target == rule.target && each.rule.alignment == rule.alignment &&
        each.rule.labels == rule.labels) {
      ++each.counts.rule;
      return;
    }
  }
  Counted& added = add();
  added.rule = rule;
  added.counts.rule = 1;
  constexpr size_t kLeastToMerge = 4096;
  if (size_ > 2 * merged_ + kLeastToMerge) merge_equal_occurrences();
}

void SideRules::merge_equal_occurrences() {
  auto key = [](const Counted& each) {
    return std::tie(each.rule.labels, each.rule.target, each.rule.alignment);
  };
  std::ranges::sort(rules(), {}, key);
  merged_ = 0;
  for (Counted& each : rules()) {
    if (merged_ > 0 && key(each) == key(rules_[merged_ - 1])) {
      rules_[merged_ - 1].counts.rule += each.counts.rule;
    } else if (Counted& place = rules_[merged_++]; &place != &each) {
      std::swap(place, each);
    }
  }
  size_ = merged_;
}

void SideRules::count(double least_share) {
  merge_equal_occurrences();
  size_t kept = 0;
  uint64_t most = 0;
  for (size_t at = 0; at < size_;) {
    const TableRule& first = rules_[at].rule;
    size_t best = at;
    uint64_t count = 0;
    for (; at < size_ && rules_[at].rule.target == first.target &&
           rules_[at].rule.labels == first.labels;
         ++at) {
      count += rules_[at].counts.rule;
      if (rules_[at].counts.rule > rules_[best].counts.rule) best = at;
    }
    if (best != kept) std::swap(rules_[kept], rules_[best]);
    most = std::max(most, rules_[kept++].counts.rule = count);
  }
  size_ = kept;
  size_ -= std::ranges::remove_if(rules(), [&](const Counted& each) {
             return each.counts.rule < least_share * most;
           }).size();
}

std::string_view SideRules::groups() {
  groups_.clear();
  for (size_t first = 0, at = 0; first < size_; first = at) {
    const TableRule& head = rules_[first].rule;
    group_.clear();
    while (at < size_ && rules_[at].rule.labels == head.labels) put_rule(group_, rules_[at++].rule);
    put_group(groups_, head.source, head.labels, at - first, group_);
  }
  return groups_;
}

}  // namespace jointdec
