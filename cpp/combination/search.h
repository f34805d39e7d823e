// The best paths through a sentence's confusion networks.
#pragma once

#include <span>

#include "combination/network.h"
#include "lm/language_model.h"

namespace jointdec::combination {

// A feature vector has the shared features, then each system's own. docs/combination.md defines
// them.
inline constexpr const char* kSharedFeatures[] = {"lm",        "lm_oov", "words", "nulls",
                                                  "posterior", "kept",   "edits", "novel_bigrams"};
inline constexpr const char* kSystemFeatures[] = {"votes", "best", "bigrams", "trigrams",
                                                  "skeleton"};

constexpr size_t feature_count(size_t systems) {
  return std::size(kSharedFeatures) + systems * std::size(kSystemFeatures);
}

struct SearchOptions {
  std::span<const double> weights;
  const LanguageModel* lm;  // or null
  size_t beam;              // the states kept after each slot; 0 keeps all
  size_t nbest;
};

// Distinct translations, best first, each with the features of its best path.
struct Paths {
  std::vector<std::string> translations;
  std::vector<double> features;  // a row for each
};

Paths search(const Sentence& sentence, const SearchOptions& options, const Stop& stop);

}  // namespace jointdec::combination
