// Hierarchical phrase pairs (Chiang 2007, section 3.2).
//
// An initial phrase pair has aligned words at all four edges. A rule is one, less up to two
// smaller ones that do not touch on the source side, and it keeps a link. A rule without gaps may
// also take in one unaligned word at each edge.
#pragma once

#include "extraction/extractor.h"

namespace jointdec {

struct HieroLimits {
  uint32_t max_span = 10;  // source words of an initial phrase pair
  uint32_t source_symbols = 5;
  uint32_t phrase_words = 5;  // in place of those, for a rule without gaps
  uint32_t target_symbols = 12;
};

Extractor hiero_extractor(const HieroLimits& limits);

}  // namespace jointdec
