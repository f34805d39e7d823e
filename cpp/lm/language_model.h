#pragma once

#include <array>
#include <bit>
#include <lm/state.hh>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/hash_index.h"
#include "grammar/table_rule.h"

namespace jointdec {

inline constexpr WordId kNoWord = UINT32_MAX;

// The words at both ends of a phrase that still matter to its neighbours.
struct LmState : lm::ngram::ChartState {
  // The first two and the last two, for learnt n-grams. Other models leave them alone.
  std::array<WordId, 2> first{}, last{};
};

// Equal for states that score alike in every context.
inline uint64_t hash_of(const LmState& state) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  const auto& left = state.left;
  const auto& right = state.right;
  uint64_t hash = left.length > 0 ? mix_bits(left.pointers[left.length - 1] + 1) : 0;
  hash = (hash + (left.length << 9 | left.full << 8 | right.length)) * kOdd;
  for (unsigned i = 0; i < right.length; ++i) hash = (hash ^ hash >> 32 ^ right.words[i]) * kOdd;
  for (const auto& ends : {state.first, state.last}) {
    hash = (hash ^ hash >> 32 ^ std::bit_cast<uint64_t>(ends)) * kOdd;
  }
  return mix_bits(hash);
}

// A KenLM model of any binary type. Scores are log10. Target sides are in the LM's word ids.
class LanguageModel {
 public:
  static constexpr unsigned kMaxOrder = KENLM_MAX_ORDER;
  static constexpr WordId kUnknown = 0;

  // Reads a KenLM binary or a clean ARPA file. `name` is for messages. With a `binary_path`,
  // an ARPA file is also written there as a binary. `is_compact` gives its tables less room.
  static std::shared_ptr<LanguageModel> load(const std::string& path, const std::string& name,
                                             const std::string& binary_path, bool is_compact);
  virtual ~LanguageModel() = default;

  virtual unsigned order() const = 0;
  // Returns kUnknown for <s> and </s> too, since a word in the text must not act as a sentence
  // boundary.
  virtual WordId index(std::string_view word) const = 0;
  virtual WordId begin_sentence() const = 0;
  virtual WordId end_sentence() const = 0;

  struct Gain {
    float value;
    bool extends_left, extends_right;  // whether a longer n-gram has these words
  };
  // How much the score of `word` rises when its context grows by one word on the left: from
  // `second` to `first second`, or, if `first` is kNoWord, from nothing to `second`. It is an
  // estimate: an unknown trigram gains 0, which spares the look-up of its back-off.
  virtual Gain gain(WordId first, WordId second, WordId word) const = 0;
  // Scores each run of words between the variables on its own. Stops early once the score is below
  // `floor`.
  virtual float estimate(std::span<const Symbol> target, float floor) const = 0;

  struct Boundaries {
    bool begin = false, end = false;  // whether to put <s> before, and </s> after
  };
  // Fills the variables with phrases, and gives what that adds to the phrases' own scores.
  virtual float join(std::span<const Symbol> target, const LmState* const* tails,
                     Boundaries boundaries, LmState& joined) const = 0;
};

// The language models of a run. Either may be null, but `classes` needs `words`, whose ids it uses.
struct LanguageModels {
  std::shared_ptr<const LanguageModel> words = {}, classes = {};
};

}  // namespace jointdec
