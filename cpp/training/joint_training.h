#pragma once

#include <functional>
#include <vector>

#include "base/stop.h"
#include "extraction/corpus.h"
#include "features/joint_network.h"

namespace jointdec {

struct JointOptions {
  // How often the corpus holds each pair. With other links each time, the networks learn to accept
  // the links of all models.
  size_t copies;
  size_t steps;  // how many predictions each network learns from, which sets the time
  uint64_t seed;
  size_t threads;
};

// One network predicts the source from the target, and one the target from right to left. These two
// add most to the rules and the language models, which look the other way. Each trains on one
// thread, so that a seed always gives the same bytes. `advance` is told each part of the work that
// is done.
std::vector<JointNetwork> train_joint_networks(const Corpus& corpus, const JointOptions& options,
                                               const std::function<void(double)>& advance,
                                               const Stop& stop);

}  // namespace jointdec
