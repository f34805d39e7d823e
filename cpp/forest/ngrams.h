// The n-grams of a hypergraph's translations.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "forest/distribution.h"

namespace jointdec {

inline constexpr size_t kNgramOrder = 4;  // BLEU's

// Splits each node by the first and last words of its strings, so that an edge makes the same
// n-grams in all derivations. LM states are not enough, as they forget the words that the LM
// cannot use (DeNero, Kumar, Chelba and Och 2010). A node keeps its `limit` best parts; 0 is all.
Hypergraph split_by_ends(const Hypergraph& graph, size_t limit, const Stop& stop);

// Numbers the n-grams that the edges of a split hypergraph complete.
class EdgeNgrams {
 public:
  struct Ngram {
    std::array<WordId, kNgramOrder> words;
    uint32_t size;
  };

  EdgeNgrams(const Hypergraph& split, const Stop& stop);

  const std::vector<Ngram>& all() const { return ngrams_; }
  // The n-grams that occur more than once in some derivation.
  const std::vector<uint32_t>& repeating() const { return repeating_; }
  std::span<const uint32_t> of(EdgeId edge) const {
    return {ids_.data() + starts_[edge], ids_.data() + starts_[edge + 1]};
  }

 private:
  std::vector<Ngram> ngrams_;
  std::vector<uint32_t> ids_, repeating_;
  std::vector<size_t> starts_{0};
};

// For each n-gram, the probability that a translation has it at least once.
std::vector<double> ngram_posteriors(const Distribution& distribution, const EdgeNgrams& ngrams,
                                     const Stop& stop);

}  // namespace jointdec
