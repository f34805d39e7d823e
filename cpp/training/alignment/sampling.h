// A Bayesian hidden Markov model with fertilities, learnt by collapsed Gibbs sampling (Östling and
// Tiedemann 2016). A link is judged by all the other links and never by itself, so a rare word
// cannot gather the words around it as it does under EM, and the errors are other ones.
#pragma once

#include "training/alignment/bitext.h"

namespace jointdec {

// The two directions are joined by the heuristic grow-diag-final-and (Koehn, Och and Marcu 2003).
// It needs 8 bytes for each pair of a source and a target position.
std::vector<Links> align_by_sampling(const Bitext& bitext, uint64_t seed, const AlignmentJob& job);

}  // namespace jointdec
