// Sentence pairs, found by how much their sources resemble a sentence.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash_index.h"
#include "grammar/vocabulary.h"

namespace jointdec {

class PairIndex {
 public:
  // Lines of sources and their targets take turns.
  explicit PairIndex(std::string_view lines);

  struct Neighbour {
    std::string_view target;
    // The cosine of the two sources' sets of words and bigrams, each weighted by the log of its
    // inverse share of the pairs. It lies between 0 and 1.
    float similarity;
  };
  // Up to `count` pairs, the most similar first. Among equals, the earlier one comes first.
  std::vector<Neighbour> nearest(std::span<const std::string> sentence, size_t count) const;

 private:
  float squared_weight(size_t pairs) const;

  std::vector<std::string> targets_;
  std::vector<float> norms_;  // by pair
  // A term is a word or a bigram. pairs_[starts_[id]] and on are the pairs that have it.
  HashIndex term_ids_;
  std::vector<uint32_t> starts_, pairs_;
};

}  // namespace jointdec
