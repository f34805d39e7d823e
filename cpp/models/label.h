// A label says which gaps a hyperedge may fill.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "forest/hypergraph.h"

namespace jointdec {

// An id in RuleScorer::labels(). The tables' target labels follow these.
using Label = uint32_t;
// A hyperedge without a label fits every gap, and a gap without one takes every hyperedge.
inline constexpr Label kNoLabel = 0;
inline constexpr Label kStraightJoin = 1, kInvertedJoin = 2;
// The leading space keeps these names apart from any table's labels. It is not shown to users.
inline constexpr const char* kBuiltInLabels[] = {" X", " straight", " inverted"};

// The label that a gap asks for if it takes every hyperedge except those with `label`.
constexpr Label all_but(Label label) { return label | 1u << 31; }

constexpr bool fits(Label label, Label asked) {
  if (label == kNoLabel || asked == kNoLabel) return true;
  return asked == all_but(asked) ? asked != all_but(label) : asked == label;
}

// The rules of one source side that have one list of labels.
struct RuleGroup {
  const Rule* rules;
  uint32_t rule_count;
  Label head;
  const Label* tails;
  double estimate;  // the best rule's
};

// A hash table from labels to nodes. Labels are small, dense numbers, so they serve as their own
// hashes. kNoLabel marks an empty slot.
class NodesByLabel {
 public:
  std::optional<NodeId> find(Label label) const {
    if (slots_.empty()) return std::nullopt;
    const Slot& slot = slots_[slot_of(label)];
    return slot.label == label ? std::optional(slot.node) : std::nullopt;
  }

  // The label must be new.
  void add(Label label, NodeId node) {
    if (++size_ * 2 > slots_.size()) {
      const size_t grown = std::max<size_t>(8, 4 * slots_.size());
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(grown))) {
        if (slot.label != kNoLabel) slots_[slot_of(slot.label)] = slot;
      }
    }
    slots_[slot_of(label)] = {label, node};
  }

 private:
  struct Slot {
    Label label;
    NodeId node;
  };

  size_t slot_of(Label label) const {
    const size_t mask = slots_.size() - 1;
    size_t at = label & mask;
    while (slots_[at].label != label && slots_[at].label != kNoLabel) at = (at + 1) & mask;
    return at;
  }

  std::vector<Slot> slots_;
  size_t size_ = 0;
};

}  // namespace jointdec
