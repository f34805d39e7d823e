// Forced decoding: all that the models have to say of a given translation.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "search/decoder.h"

namespace jointdec {

struct Forced {
  Translation best;  // with the score of its best derivation
  double log_sum;    // ln Σ exp(score) over all its derivations in the forest
};

// No beam prunes it. Gives nothing if no derivation spells `words`.
std::optional<Forced> force(const Forest& forest, const LanguageModels& lms,
                            const std::vector<std::string>& words, bool with_derivation,
                            const Stop& stop);

}  // namespace jointdec
