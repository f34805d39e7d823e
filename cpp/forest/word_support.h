#pragma once

#include <map>
#include <string>
#include <vector>

#include "forest/distribution.h"

namespace jointdec {

// How strongly a distribution over derivations supports one target word.
struct WordSupport {
  // For each source word, the probability that the rule which reads it writes the target word.
  std::vector<double> by_source;
  double expected_count = 0;
};

std::map<std::string, WordSupport> word_support(const Distribution& distribution,
                                                const std::vector<std::string>& words);

}  // namespace jointdec
