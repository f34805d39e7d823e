// Word alignment by agreement (Liang, Taskar and Klein 2006). Two HMMs, one for each direction, are
// trained together, and each learns only from the links that both believe in. That keeps a rare
// word from collecting all the words around it, which is what ruins links on a small corpus.
#pragma once

#include "training/alignment/bitext.h"

namespace jointdec {

// For each pair, the links whose probability reaches `threshold` in the mean of both directions.
std::vector<Links> align_by_agreement(const Bitext& bitext, double threshold,
                                      const AlignmentJob& job);

}  // namespace jointdec
