#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace jointdec {

// Remembers the search's estimates by their hashes, each in the one slot that its hash gives it.
// The search waits for memory more than it computes, so a slot has only eight bytes, and a
// newcomer evicts the slot's last value. A slot keeps 32 bits of the hash. Once in four billion
// misses it therefore gives a wrong value, which can misguide the search but never enters a score.
template <class Value>
class Memo {
 public:
  // Empties it, and gives it at least this many slots.
  void reset(size_t slots) {
    slots_.assign(std::bit_ceil(std::max<size_t>(slots, 2)), {});
    shift_ = 64 - std::countr_zero(slots_.size());
  }

  void prefetch(uint64_t hash) const { __builtin_prefetch(&slots_[hash >> shift_]); }

  // `compute` may use the memo too.
  template <class Compute>
  Value get(uint64_t hash, Compute compute) {
    Slot& slot = slots_[hash >> shift_];
    const uint32_t check = std::max<uint32_t>(hash, 1);
    if (slot.check != check) [[unlikely]] {
      const Value value = compute();
      slot = {check, value};
    }
    return slot.value;
  }

 private:
  struct Slot {
    uint32_t check;  // 0 in an empty slot
    Value value;
  };
  static_assert(sizeof(Slot) == 8);

  std::vector<Slot> slots_;
  int shift_ = 0;
};

}  // namespace jointdec
