#pragma once

#include <vector>

#include "forest/distribution.h"

namespace jointdec {

// The edges that are marked and lead to the goal. A marked edge's tails, and the goal, must each
// have a marked edge.
Hypergraph keep_edges(const Hypergraph& graph, const std::vector<bool>& marked);

// Marks the best derivation, and the best one through each of the `count` edges with the highest
// priorities, if those are at least `least`.
std::vector<bool> mark_best_through(const Hypergraph& graph, const BestPaths& best,
                                    const std::vector<double>& priorities, double least,
                                    size_t count);

// Keeps the edges that mark_best_through marks when the priorities are the edges' posteriors.
Hypergraph prune_by_posterior(const Distribution& distribution, double least, size_t count);

}  // namespace jointdec
