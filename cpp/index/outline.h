// A pair's source side, in the form in which rules' source sides are matched on it.
#pragma once

#include <vector>

#include "extraction/extractor.h"

namespace jointdec {

// An outline has a cell for each source word, or for each symbol of the source tree, and then one
// with the symbol kEnd.
struct Cell {
  static constexpr Symbol kEnd = UINT32_MAX;
  static constexpr uint32_t kWideGap = 32;

  Symbol symbol;
  // Among words, bit n says that a gap of n + 1 words may start here, and the last bit that some
  // wider ones may. In a tree, this is the number of symbols of the frontier node that opens here.
  uint32_t tails;
};

void append_outline(const SentencePair& pair, const PairAlignment& alignment,
                    const Extractor& extractor, std::vector<Cell>& cells);

}  // namespace jointdec
