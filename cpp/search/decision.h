// The ways to choose translations that need more than the search's own scores.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "forest/word_support.h"
#include "search/consensus.h"

namespace jointdec {

struct Request {
  Mode mode;
  size_t count;
  bool with_derivations;
  size_t rescore;  // under max-translation: how many of the best get their exact sums
  std::optional<double> support_scale;  // of scores, in the words' support; none asks for none
  ConsensusWeights consensus;
};

struct Decision {
  std::vector<Translation> translations;
  std::map<std::string, WordSupport> support;  // for their words, if it was asked for
};

Decision decide(const Decoder& decoder, const Source& source, const Request& request,
                const Stop& stop);

}  // namespace jointdec
