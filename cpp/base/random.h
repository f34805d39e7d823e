#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/hash_index.h"

namespace jointdec {

// Its draws are the same with every standard library, as those of <random>'s distributions are not.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() { return mix_bits(mix_bits(state_ += 0x9e3779b97f4a7c15)); }
  float uniform() { return (bits() >> 40) * 0x1p-24f; }
  template <class T>
  void shuffle(std::vector<T>& items) {
    for (size_t at = items.size(); at > 1; --at) std::swap(items[at - 1], items[bits() % at]);
  }

 private:
  uint64_t state_;
};

}  // namespace jointdec
