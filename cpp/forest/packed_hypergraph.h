// The translation hypergraph of Liu, Mi, Feng and Liu (2009), in which the models share a node
// wherever they reach the same string over the same span.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/stop.h"
#include "forest/hypergraph.h"

namespace jointdec {

struct PackedHypergraph {
  struct Node {
    Span span;
    std::string translation;
    // ln Σ exp(score) over its derivations, by the model of their top rule. The glue of a group
    // of several models has kNoModel.
    std::map<int, double> masses;
    double posterior;
  };
  struct Edge {
    NodeId head;
    std::vector<NodeId> tails;
    int model;
    std::string rule;
    double posterior;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;  // without those that only pass a node on to itself
};

// Each group keeps `string_limit` strings at each of its nodes; 0 is no limit. Posteriors are
// shares of the whole of `graph`.
PackedHypergraph pack_by_string(const Hypergraph& graph, size_t string_limit, const Stop& stop);

}  // namespace jointdec
