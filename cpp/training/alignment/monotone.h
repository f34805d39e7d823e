// Alignment for spelling, transliteration and pronunciation, where nothing changes its order.
// Each source character writes a short run of target units, which may be empty, and EM learns the
// probability of each run (after Ristad and Yianilos 1998, and Jiampojamarn et al. 2007).
#pragma once

#include "training/alignment/bitext.h"

namespace jointdec {

// Each target unit gets one link. A pair whose target is too long for its source gets none.
// Only the first `max_runs` different runs are learnt, which bounds the memory. A character that
// first occurs after those gets the units that its neighbours leave over.
std::vector<Links> align_monotone(const Bitext& bitext, size_t max_runs, const AlignmentJob& job);

struct Mined {
  std::vector<Links> links;
  std::vector<double> log_odds;  // that the pair's target is a spelling of its source
};

// For pairs of words, of which most are unrelated. EM learns the runs from the others, while it
// finds out which those are (Sajjad, Fraser and Schmid 2012). It starts from the first `seeds`
// pairs, which should be the likeliest.
Mined mine_monotone(const Bitext& bitext, size_t seeds, size_t max_runs, const AlignmentJob& job);

}  // namespace jointdec
