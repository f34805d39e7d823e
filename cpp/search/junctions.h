#pragma once

#include <cstdint>
#include <vector>

#include "lm/language_model.h"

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
            float class_weight)
      : lm_(lm), class_lm_(class_lm), weight_(weight), class_weight_(class_weight) {}

  float gain(WordId left, WordId right) { return find(kNoWord, left, right).value; }
  float gain(End left, End right) {
    const LanguageModel::Gain across = find(kNoWord, left.outer, right.outer);
    float gain = across.value;
    if (across.extends_left && left.inner != kNoWord) {
      gain += find(left.inner, left.outer, right.outer).value;
    }
    if (across.extends_right) gain += find(left.outer, right.outer, right.inner).value;
    return gain;
  }

 private:
  static constexpr int kBits = 15;
  // A bonus for each direction in which a longer n-gram extends the trigram, since that n-gram may
  // gain more than two words of context can show.
  static constexpr float kLongerGain = 0.3;

  struct Entry {
    uint64_t key = 0;
    LanguageModel::Gain gain{};
  };

  LanguageModel::Gain find(WordId first, WordId second, WordId word) {
    constexpr uint64_t kOdd = 0x9e3779b97f4a7c15, kOtherOdd = 0xbf58476d1ce4e5b9;
    const uint64_t key = (uint64_t{second} << 32 | word) * kOdd + (first + 2ull) * kOtherOdd;
    Entry& entry = entries_[key >> (64 - kBits)];
    if (entry.key != key) [[unlikely]] {
      entry = {key, {}};
      if (second != kNoWord && word != kNoWord) entry.gain = lm_.gain(first, second, word);
      if (first != kNoWord) {
        entry.gain.value += kLongerGain * (entry.gain.extends_left + entry.gain.extends_right);
      }
      entry.gain.value *= weight_;
      if (class_lm_ && second != kNoWord && word != kNoWord) {
        entry.gain.value += class_weight_ * class_lm_->gain(first, second, word).value;
      }
    }
    return entry.gain;
  }

  const LanguageModel& lm_;
  const LanguageModel* const class_lm_;
  const float weight_, class_weight_;
  std::vector<Entry> entries_{size_t{1} << kBits};
};

}  // namespace jointdec
