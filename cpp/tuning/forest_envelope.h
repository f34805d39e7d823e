// The envelope of all of a hypergraph's derivations along a line (Kumar et al. 2009).
#pragma once

#include "tuning/candidates.h"

namespace jointdec::tuning {

// The derivations that are best at weights + step * direction, for steps from low to high.
Candidates forest_envelope(const Hypergraph& graph, EdgeFeatures& features,
                           std::span<const double> weights, std::span<const double> direction,
                           double low, double high, const Stop& stop);

}  // namespace jointdec::tuning
