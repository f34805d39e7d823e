// Forced decoding scores a given translation.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/stop.h"
#include "decoder/shortlist.h"
#include "forest/forest.h"
#include "lm/language_model.h"

namespace jointdec {

struct Forced {
  Translation best;  // with the score of its best derivation
  double log_sum;    // ln Σ exp(score) over all its derivations in the forest
};

// Finds all derivations of `words` in the forest, without pruning. Returns nothing if there is
// none. With a `reranker`, both scores include the second pass.
std::optional<Forced> force(const Forest& forest, const LanguageModels& lms,
                            const Reranker* reranker, const std::vector<std::string>& words,
                            bool with_derivation, const Stop& stop);

}  // namespace jointdec
