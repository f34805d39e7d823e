#pragma once

#include <cstdint>

#include "base/hash_index.h"
#include "forest/rule.h"

namespace jointdec {

// Stands for a string of words, and joins two in constant time (Karp and Rabin 1987).
// The modulus is prime, because modulo 2^64 some ordinary strings always collide.
class StringHash {
 public:
  void append(WordId word) { append(StringHash(word + uint64_t{1}, kBase)); }
  void append(const StringHash& right) {
    value_ = reduce(multiply(value_, right.power_) + right.value_);
    power_ = multiply(power_, right.power_);
  }
  uint64_t key() const { return mix_bits(value_); }

  StringHash() = default;

  // The string of a rule, where tail(k) gives that of its k-th tail.
  template <class Tail>
  StringHash(const Rule& rule, Tail tail) {
    for (Symbol part : rule.target()) {
      symbol::is_word(part) ? append(symbol::id(part)) : append(tail(symbol::id(part)));
    }
  }

 private:
  static constexpr uint64_t kPrime = (uint64_t{1} << 61) - 1;
  static constexpr uint64_t kBase = 0x1d8e4e27c47d124f;

  StringHash(uint64_t value, uint64_t power) : value_(value), power_(power) {}

  static uint64_t reduce(uint64_t value) { return value >= kPrime ? value - kPrime : value; }
  static uint64_t multiply(uint64_t a, uint64_t b) {
    const auto product = static_cast<__uint128_t>(a) * b;
    return reduce((static_cast<uint64_t>(product) & kPrime) + static_cast<uint64_t>(product >> 61));
  }

  uint64_t value_ = 0, power_ = 1;
};

}  // namespace jointdec
