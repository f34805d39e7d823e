// Consensus decoding: translations gain by the n-grams that they share with the whole search
// graph (Kumar, Macherey, Dyer and Och 2009).
//
// Posteriors from a single distribution mostly confirm its own best derivation. So each model gets
// a view: a copy of the graph in which the other models' rules are penalised. An n-gram's posterior
// is its mean over the views (after DeNero, Kumar, Chelba and Och 2010, whose models have a forest
// each).
#pragma once

#include <array>
#include <vector>

#include "decoder/shortlist.h"
#include "forest/ngrams.h"

namespace jointdec {

// The number of words, and then for each order the sum of the posteriors of the n-grams.
using ConsensusFeatures = std::array<double, 1 + kNgramOrder>;

struct ConsensusWeights {
  // Scores are multiplied by this before they are turned into posteriors.
  double scale;
  ConsensusFeatures features;
};

// Keeps the best derivations by score and in each model's view, with about `edges` edges for each.
Hypergraph prune_for_consensus(const Hypergraph& graph, double scale, size_t edges);

// The best distinct translations by their derivation's score plus those weighted features.
// `graph` comes from split_by_ends.
Shortlist consensus_translations(Hypergraph graph, const ConsensusWeights& weights, size_t count,
                                 const Stop& stop);

}  // namespace jointdec
