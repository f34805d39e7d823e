#pragma once

#include "models/model_set.h"

namespace jointdec {

// As ModelSet::match, but each of the source's terms comes out as one of its given translations.
//
// The models see a term as one word that no table has. Every kind of model can then place it as it
// places unknown words, and no rule can match a part of it. Afterwards, the rules that copy that
// word are replaced by the term's translations.
Forest match_with_terms(const ModelSet& models, const Source& source, uint32_t edge_limit,
                        const Stop& stop);

}  // namespace jointdec
