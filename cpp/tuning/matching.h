// The comparisons that metrics are made of: clipped n-gram matches, and edit distance.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace jointdec::tuning {

// A text as a number for each word or character.
using Symbols = std::vector<uint64_t>;

// The n-grams of a segment's references. As in KenLM, equal hashes stand for equal n-grams.
class NgramCounts {
 public:
  NgramCounts() = default;
  // There is one row of counts for each reference. With `merged` there is a single row, which has
  // each n-gram's highest count in any of them.
  NgramCounts(const std::vector<Symbols>& references, size_t order, bool merged);

  const std::vector<int32_t>& lengths() const { return lengths_; }
  // For each row and then each order, how many n-grams match, clipped at that row's counts.
  std::vector<int32_t> count_matches(const Symbols& hypothesis) const;

 private:
  // The slot that holds `hash`, or else the free one where it belongs.
  size_t slot_of(uint64_t hash) const;

  size_t order_ = 0, rows_ = 0;
  std::vector<int32_t> lengths_;
  std::vector<uint64_t> hashes_;  // an open hash table, in which 0 marks a free slot
  std::vector<int32_t> counts_;   // by slot, then by row
};

// Levenshtein's distance.
int32_t edit_distance(const Symbols& first, const Symbols& second);

}  // namespace jointdec::tuning
