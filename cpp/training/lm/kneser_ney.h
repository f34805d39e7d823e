// Interpolated modified Kneser-Ney (Chen and Goodman 1998), with the conventions of KenLM's
// lmplz (Heafield, Pouzyrevsky, Clark and Koehn 2013): unigrams are interpolated with the uniform
// distribution, which gives <unk> its probability.
#pragma once

#include <filesystem>
#include <vector>

#include "base/stop.h"
#include "training/lm/ngram_counts.h"

namespace jointdec {

struct LmOrderSummary {
  size_t ngrams;
  bool fixed_discounts;  // its counts were too few or too odd to estimate discounts from
};

// Writes an ARPA file. Throws Error if the text is empty, std::system_error if writing fails.
std::vector<LmOrderSummary> estimate_kneser_ney(const LmText& text, size_t order,
                                                const std::filesystem::path& arpa,
                                                const Stop& stop);

}  // namespace jointdec
