// Rules without gaps, for spelling and pronunciation, where each target unit has one link and
// nothing changes its order. Unlike a phrase pair, a rule may write nothing, as a silent letter
// does.
#pragma once

#include "extraction/extractor.h"

namespace jointdec {

Extractor monotone_extractor(uint32_t max_span);

}  // namespace jointdec
