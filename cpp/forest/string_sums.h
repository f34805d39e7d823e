#pragma once

#include <vector>

#include "base/stop.h"
#include "forest/hypergraph.h"

namespace jointdec {

// A hypergraph in which all derivations of a node spell one string. Only its goal differs: that
// has a link from the node of each whole translation.
struct StringSums {
  struct Sum {
    NodeId node;
    double log_mass;  // ln Σ exp(score) over the node's derivations
  };

  Hypergraph graph;
  std::vector<Sum> translations;  // best first
};

// Splits each node by string, and keeps the `string_limit` heaviest, so that sums are lower
// bounds. With a limit of 0 they are exact.
StringSums sum_by_string(const Hypergraph& graph, size_t string_limit, const Stop& stop);

}  // namespace jointdec
