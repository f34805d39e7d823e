// Max-translation decoding: the search proposes strings, and each is scored by the sum over its
// derivations in the matched forest. The language models' scores depend only on the string, so the
// sum needs no LM states, and includes the derivations that the search pruned.
#pragma once

#include <vector>

#include "decoder/decoder.h"

namespace jointdec {

struct SummedTranslations {
  struct Entry {
    Derivation derivation;  // the best one in `graph`
    double derivation_score;
    double log_sum;                         // ln Σ exp(score) over all derivations
    std::vector<double> expected_features;  // by id, if they were asked for
  };

  Hypergraph graph;
  std::vector<Entry> entries;  // best sum first
  size_t choice = 0;  // the entry that would be first if only one translation were asked for
};

// Gives at least `count` translations, if the search has found that many.
SummedTranslations sum_translations(Decoder::Search& search, size_t count, bool with_features,
                                    const Stop& stop);

}  // namespace jointdec
