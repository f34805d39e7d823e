// Forced decoding of many strings at once, for their sums over derivations.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/stop.h"
#include "forest/forest.h"

namespace jointdec {

struct ForcedSum {
  double log_sum = -kInfinity;  // ln Σ exp(score) over the string's derivations, without the LM
  // The expected values of the features that RuleOrigin gives, by id, if they were asked for.
  std::vector<double> features = {};
};

// The defaults prune nothing, and give exact sums.
struct ForcedSumOptions {
  // By node: how far below its best substring, in nats, a summand may lie and still count. A node
  // with a negative margin is left out.
  std::vector<double> margins = {};
  // The most substrings of each string that a node keeps.
  uint32_t items = UINT32_MAX;
  // Roughly what the language models add for a word. Substrings are compared with this included,
  // since a rule's own score favours too few or too many words. It does not enter the sums.
  std::function<double(WordId)> word_score = [](WordId) { return 0; };
  bool with_features = false;
};

// One result for each of the strings, which must be distinct. Similar strings share most of the
// work, because an item of the parse is a node together with a substring, wherever that occurs.
std::vector<ForcedSum> forced_sums(const Forest& forest,
                                   std::span<const std::vector<WordId>> strings,
                                   const ForcedSumOptions& options, const Stop& stop);

}  // namespace jointdec
