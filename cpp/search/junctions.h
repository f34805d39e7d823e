#pragma once

#include <cstdint>

#include "lm/language_model.h"
#include "search/memo.h"

namespace jointdec {

// The two LM words at one end of a phrase. A shorter phrase has kNoWord in their place.
struct End {
  WordId outer = kNoWord, inner = kNoWord;
};

// Estimates how the weighted LM score changes when two phrases are put side by side, from the two
// words on either side of the junction. Answers are kept in a table that is small enough for the
// processor's cache, which the LM is not.
class Junctions {
 public:
  // `class_lm` may be null.
  Junctions(const LanguageModel& lm, float weight, const LanguageModel* class_lm,
            float class_weight);

  void prefetch(WordId left, WordId right) const { known_.prefetch(hash_of(kNoWord, left, right)); }
  float gain(WordId left, WordId right) { return find(kNoWord, left, right).value(); }
  float gain(End left, End right) {
    const Gain across = find(kNoWord, left.outer, right.outer);
    float gain = across.value();
    if (across.bits & Gain::kExtendsLeft && left.inner != kNoWord) {
      gain += find(left.inner, left.outer, right.outer).value();
    }
    if (across.bits & Gain::kExtendsRight && right.inner != kNoWord) {
      gain += find(left.outer, right.outer, right.inner).value();
    }
    return gain;
  }

 private:
  // A float whose two lowest bits say whether longer n-grams have the words.
  struct Gain {
    static constexpr uint32_t kExtendsLeft = 1, kExtendsRight = 2;
    uint32_t bits;
    float value() const { return std::bit_cast<float>(bits & ~(kExtendsLeft | kExtendsRight)); }
  };

  static uint64_t hash_of(WordId first, WordId second, WordId word) {
    constexpr uint64_t kOdd = 0x9e3779b97f4a7c15, kOtherOdd = 0xbf58476d1ce4e5b9;
    const uint64_t hash = (uint64_t{second} << 32 | word) * kOdd + (first + 2ull) * kOtherOdd;
    return hash ^ hash >> 32;
  }
  Gain find(WordId first, WordId second, WordId word) {
    return known_.get(hash_of(first, second, word), [&] { return ask(first, second, word); });
  }
  Gain ask(WordId first, WordId second, WordId word) const;

  const LanguageModel& lm_;
  const LanguageModel* const class_lm_;
  const float weight_, class_weight_;
  Memo<Gain> known_;
};

}  // namespace jointdec
