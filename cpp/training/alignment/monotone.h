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

}  // namespace jointdec
