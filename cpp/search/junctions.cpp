#include "search/junctions.h"

namespace jointdec {
namespace {

constexpr size_t kSlots = 1 << 16;
// A bonus for each direction in which a longer n-gram extends the trigram, since that n-gram may
// gain more than two words of context can show.
constexpr float kLongerGain = 0.2;

}  // namespace

Junctions::Junctions(const LanguageModel& lm, float weight, const LanguageModel* class_lm,
                     float class_weight)
    : lm_(lm), class_lm_(class_lm), weight_(weight), class_weight_(class_weight) {
  known_.reset(kSlots);
}

Junctions::Gain Junctions::ask(WordId first, WordId second, WordId word) const {
  if (second == kNoWord || word == kNoWord) return {};
  auto [value, extends_left, extends_right] = lm_.gain(first, second, word);
  if (first != kNoWord) value += kLongerGain * (extends_left + extends_right);
  value *= weight_;
  // Trigrams of classes would cost more time than they save.
  if (class_lm_ && first == kNoWord) {
    value += class_weight_ * class_lm_->gain(first, second, word).value;
  }
  const Gain plain{std::bit_cast<uint32_t>(value)};
  return {std::bit_cast<uint32_t>(plain.value()) | extends_left * Gain::kExtendsLeft |
          extends_right * Gain::kExtendsRight};
}

}  // namespace jointdec
