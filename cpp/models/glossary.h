#pragma once

#include "models/model_set.h"

namespace jointdec {

// As ModelSet::match, but each of the source's terms comes out as one of its given translations.
//
// The models see a term as one word that no table has. So every kind of model can place it, as it
// places unknown words, and no rule reaches into it. Their copies then become its translations.
Forest match_with_terms(const ModelSet& models, const Source& source, uint32_t edge_limit,
                        const Stop& stop);

}  // namespace jointdec
