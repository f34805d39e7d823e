#pragma once

#include <vector>

#include "forest/forest.h"
#include "search/junctions.h"

namespace jointdec {

enum Side : uint32_t { kLeft, kRight };

// The words that will probably stand on either side of a span's translation.
//
// A chart is filled bottom-up, so a hypothesis is judged before its neighbours are known. This
// guesses them beforehand, with a forward and a backward pass over the rules without gaps, laid
// in source order and joined by bigrams.
class Surroundings {
 public:
  Surroundings(const LanguageModel& lm, Junctions& junctions, float lm_weight)
      : lm_(lm), junctions_(junctions), lm_weight_(lm_weight) {}

  void guess(const Forest& forest);

  // The expected LM gain on one side of a phrase, whose span ends at the source `position` on that
  // side and whose outermost word there is `word`.
  float gain(Side side, uint32_t position, WordId word) {
    const uint64_t key = (uint64_t{position} << 1 | side) << 32 | word;
    return gains_.get(mix_bits(key), [&] { return find_gain(side, position, word); });
  }

 private:
  struct Neighbour {
    WordId word;
    float score;  // of the whole translation on its side of the position
  };
  struct Phrases {
    Span span;
    std::span<const Rule> rules;
  };

  void sweep(Side side, uint32_t length);
  void offer(std::vector<Neighbour>& neighbours, Neighbour offered) const;
  float best_join(Side side, uint32_t position, WordId word);
  float find_gain(Side side, uint32_t position, WordId word);

  const LanguageModel& lm_;
  Junctions& junctions_;
  const float lm_weight_;
  std::vector<Phrases> phrases_;
  std::vector<std::vector<Neighbour>> neighbours_[2];  // by side and position, best first
  Memo<float> gains_;
};

}  // namespace jointdec
