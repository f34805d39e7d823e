// Chooses a sentence's translations under any of the modes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "decoder/consensus.h"
#include "decoder/decoder.h"
#include "forest/word_support.h"

namespace jointdec {

enum class Mode { kMaxDerivation, kMaxTranslation, kConsensus };

struct Request {
  Mode mode;
  size_t count;           // of translations to return
  bool with_derivations;  // whether each translation describes its best derivation
  size_t rescore;         // how many of the best translations get exact sums, under kMaxTranslation
  // If it is set, the support of each output word is computed, with scores multiplied by this.
  std::optional<double> support_scale;
  ConsensusWeights consensus;                // used only under kConsensus
  std::shared_ptr<const Reranker> reranker;  // the second pass; may be null
};

struct Decision {
  std::vector<Translation> translations;
  std::map<std::string, WordSupport> support;  // for their words, if it was asked for
};

// The translations from which the request's are chosen, before the second pass.
Shortlist shortlist(Decoder::Search& search, const Request& request, const Stop& stop);

Decision decide(const Decoder& decoder, const Source& source, const Request& request,
                const Stop& stop);

}  // namespace jointdec
