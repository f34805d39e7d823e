#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/stop.h"
#include "extraction/corpus.h"
#include "features/context_network.h"

namespace jointdec {

struct ContextOptions {
  int window;
  std::vector<std::string> word_ends;  // the source units that are no part of a word
  size_t max_inputs;  // how many inputs may get an embedding, in all the networks together
  uint64_t seed;
};

// Stochastic gradient descent on the corpus's links. It runs on one thread, so that a seed always
// gives the same networks. A small corpus gets several. `advance` is told each part of the work
// that is done.
ContextEnsemble train_context_ensemble(const Corpus& corpus, const ContextOptions& options,
                                       const std::function<void(double)>& advance,
                                       const Stop& stop);

}  // namespace jointdec
