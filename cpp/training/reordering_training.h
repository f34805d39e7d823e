#pragma once

#include <string>

#include "base/stop.h"
#include "extraction/corpus.h"

namespace jointdec {

// Writes a packed reordering table: a logistic regression over the corpus's joins, which are two
// neighbouring phrase pairs that make a third. Gives their number.
uint64_t train_reordering(const Corpus& corpus, uint32_t max_span, const std::string& path,
                          const Stop& stop);

}  // namespace jointdec
