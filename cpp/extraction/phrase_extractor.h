// Phrase pairs (Koehn, Och and Marcu 2003). The target side may take in one unaligned word at each
// edge, and the source side any number.
#pragma once

#include "extraction/extractor.h"

namespace jointdec {

Extractor phrase_extractor(uint32_t max_span);

}  // namespace jointdec
