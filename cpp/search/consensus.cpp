#include "search/consensus.h"

#include "forest/kbest.h"

namespace jointdec {

std::vector<Translation> consensus_translations(const Hypergraph& split,
                                                const ConsensusWeights& weights, size_t count,
                                                bool with_derivations, const Stop& stop) {
  const EdgeNgrams ngrams(split, stop);
  const std::vector<double> posteriors =
      ngram_posteriors(Distribution(split, weights.scale), ngrams, stop);
  auto add_features = [&](EdgeId edge, ConsensusFeatures& features) {
    features[0] += split.edges[edge].rule->size - split.edges[edge].arity;
    for (uint32_t ngram : ngrams.of(edge)) features[ngrams.all()[ngram].size] += posteriors[ngram];
  };

  Hypergraph rescored = split;
  for (EdgeId edge = 0; edge < split.edges.size(); ++edge) {
    ConsensusFeatures features{};
    add_features(edge, features);
    for (size_t i = 0; i < features.size(); ++i) {
      rescored.edges[edge].score += weights.features[i] * features[i];
    }
  }

  std::vector<Translation> found;
  KBest kbest(rescored, KBest::kDistinctStrings);
  while (found.size() < count) {
    const auto entry = kbest.find(rescored.goal(), found.size(), stop);
    if (!entry) break;
    const Derivation derivation = kbest.derivation(*entry);
    ConsensusFeatures features{};
    for (EdgeId edge : derivation) add_features(edge, features);
    found.push_back(to_translation(split, derivation, entry->score, with_derivations));
    found.back().consensus.assign(features.begin(), features.end());
  }
  return found;
}

}  // namespace jointdec
