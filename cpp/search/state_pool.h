#pragma once

#include <algorithm>
#include <vector>

#include "lm/language_model.h"

namespace jointdec {

// The LM states of a sentence's hypotheses. A slot has one state for each language model. Most
// hypotheses are pruned at once, and reusing their slots keeps the states in the processor's cache.
class StatePool {
 public:
  using Slot = uint32_t;

  explicit StatePool(size_t models) : models_(models) { clear(); }

  void clear() {
    taken_.clear();
    free_.clear();
    size_ = 0;
    add_slot();
  }

  // The pointer lasts until the next call of take_spare.
  LmState* operator[](Slot slot) { return &states_[slot * models_]; }
  // Equal for slots whose states score alike in every context.
  uint64_t key(Slot slot) const { return keys_[slot]; }

  // The slot in which the next hypothesis's states are made.
  Slot spare() const { return free_.back(); }
  // Gives the spare slot its key, and returns that.
  uint64_t seal_spare() {
    const LmState* states = (*this)[spare()];
    uint64_t key = hash_of(states[0]);
    for (size_t at = 1; at < models_; ++at) key = mix_bits(key) ^ hash_of(states[at]);
    return keys_[spare()] = key;
  }
  void take_spare() {
    taken_.push_back(spare());
    free_.pop_back();
    if (free_.empty()) add_slot();
  }

  // Frees the slots that were taken since the last call, except for these.
  void keep_only(auto&& slots) {
    for (Slot slot : slots) is_kept_[slot] = true;
    for (Slot slot : taken_) {
      if (!is_kept_[slot]) free_.push_back(slot);
    }
    taken_.clear();
  }

 private:
  void add_slot() {
    constexpr size_t kSlotsAtOnce = 512;
    if (size_ == keys_.size()) {
      keys_.resize(size_ + kSlotsAtOnce);
      is_kept_.resize(keys_.size());
      states_.resize(keys_.size() * models_);
    }
    keys_[size_] = 0;
    is_kept_[size_] = false;
    free_.push_back(size_++);
  }

  const size_t models_;
  size_t size_ = 0;
  std::vector<LmState> states_;
  std::vector<uint64_t> keys_;
  std::vector<char> is_kept_;
  std::vector<Slot> taken_, free_;
};

}  // namespace jointdec
