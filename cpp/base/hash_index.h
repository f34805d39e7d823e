#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace jointdec {

// Spreads the bits of a number (a step of the splitmix64 finaliser).
constexpr uint64_t mix_bits(uint64_t value) {
  value = (value ^ (value >> 32)) * 0xbf58476d1ce4e5b9;
  return value ^ (value >> 29);
}

// Maps well-mixed 64-bit hashes to numbers. As in KenLM, equal hashes stand for equal keys.
// It is emptied in constant time, because the search does that at every node.
class HashIndex {
 public:
  void clear() {
    size_ = 0;
    if (++stamp_ == 0) *this = HashIndex();
  }

  // For a table whose size varies much: few slots stay in the processor's cache.
  void clear(size_t expected_size) {
    clear();
    mask_ = std::min(std::bit_ceil(2 * expected_size + 2), slots_.size()) - 1;
  }

  // For an index that is still empty.
  void reserve(size_t size) {
    slots_.assign(std::max(std::bit_ceil(2 * size + 2), slots_.size()), {});
    mask_ = slots_.size() - 1;
  }

  // Gives the number that `hash` has; that is `value` if the hash is new.
  uint32_t insert(uint64_t hash, uint32_t value) {
    Slot& slot = slot_of(hash);
    if (slot.stamp == stamp_) return slot.value;
    slot = {hash, value, stamp_};
    if (++size_ * 2 > mask_) grow();
    return value;
  }

  static constexpr uint32_t kAbsent = UINT32_MAX;
  uint32_t find(uint64_t hash) const {
    const Slot& slot = slots_[place_of(hash)];
    return slot.stamp == stamp_ ? slot.value : kAbsent;
  }

 private:
  struct Slot {
    uint64_t hash;
    uint32_t value, stamp;
  };

  Slot& slot_of(uint64_t hash) { return slots_[place_of(hash)]; }

  size_t place_of(uint64_t hash) const {
    size_t at = hash & mask_;
    while (slots_[at].stamp == stamp_ && slots_[at].hash != hash) at = (at + 1) & mask_;
    return at;
  }

  void grow() {
    mask_ = 2 * mask_ + 1;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(mask_ + 1))) {
      if (slot.stamp == stamp_) slot_of(slot.hash) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(256);
  size_t mask_ = slots_.size() - 1;  // slots beyond it are not in use
  size_t size_ = 0;
  uint32_t stamp_ = 1;
};

}  // namespace jointdec
