#pragma once

#include <vector>

#include "forest/distribution.h"

namespace jointdec {

// The edges that are marked and lead to the goal. A marked edge's tails, and the goal, must each
// have a marked edge.
Hypergraph keep_edges(const Hypergraph& graph, const std::vector<bool>& marked);

// Keeps the best derivation, and the best one through each of the `count` likeliest edges that
// have at least the posterior `least`.
Hypergraph prune_by_posterior(const Distribution& distribution, double least, size_t count);

}  // namespace jointdec
