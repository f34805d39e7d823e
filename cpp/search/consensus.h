// Consensus decoding: translations gain by the n-grams that they share with the whole search
// graph (Kumar, Macherey, Dyer and Och 2009).
//
// One distribution mostly agrees with its own best derivation. So each model has a view of the
// graph that leans on its rules, and posteriors are the mean of the views' (after DeNero, Kumar,
// Chelba and Och 2010, whose models have a forest each).
#pragma once

#include <array>
#include <vector>

#include "forest/ngrams.h"
#include "search/decoder.h"

namespace jointdec {

// Its features: the number of words, then for each order the sum of the n-grams' posteriors.
using ConsensusFeatures = std::array<double, 1 + kNgramOrder>;

struct ConsensusWeights {
  double scale;  // of scores, in posteriors
  ConsensusFeatures features;
};

// Keeps the best derivations by score and in each model's view, with about `edges` edges for each.
Hypergraph prune_for_consensus(const Hypergraph& graph, double scale, size_t edges);

// The best distinct translations by their derivation's score plus those weighted features.
// `split` comes from split_by_ends.
std::vector<Translation> consensus_translations(const Hypergraph& split,
                                                const ConsensusWeights& weights, size_t count,
                                                bool with_derivations, const Stop& stop);

}  // namespace jointdec
