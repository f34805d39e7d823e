// From a corpus and an extractor to a table or an index, in three passes with a sort on disk
// between each two: extract the rules; count them by target side; score and write them by source
// side. Counts are integers and each order is total, so threads and memory never change the bytes.
#pragma once

#include <functional>
#include <string>

#include "base/stop.h"
#include "extraction/corpus.h"
#include "extraction/extractor.h"
#include "index/index_writer.h"

namespace jointdec {

struct TrainingResources {
  std::string scratch_folder;
  size_t threads;
  size_t sort_bytes;  // for the buffers of all threads together
  // Told each part of the work that is done; the parts sum to 1. Called from any thread.
  std::function<void(double)> advance;
};

// These return the number of distinct rules.
uint64_t train_table(const Corpus& corpus, const Extractor& extractor, const std::string& path,
                     const TrainingResources& resources, const Stop& stop);
uint64_t train_index(const Corpus& corpus, const Extractor& extractor, const IndexLimits& limits,
                     const std::string& path, const TrainingResources& resources, const Stop& stop);

}  // namespace jointdec
