// One bottom-up pass, over any semiring.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "forest/hypergraph.h"

namespace jointdec {

inline double log_add(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == -kInfinity ? a : a + std::log1p(std::exp(b - a));
}

// A semiring gives an edge's own value, and adds or multiplies into its first argument.
struct ViterbiSemiring {
  double weight(const Hypergraph::Edge& edge) const { return edge.score; }
  void add(double& sum, double value) const { sum = std::max(sum, value); }
  void multiply(double& product, double value) const { product += value; }
};

struct LogSemiring : ViterbiSemiring {
  void add(double& sum, double value) const { sum = log_add(sum, value); }
};

// The sum over each node's derivations. No zero is needed, since every node has an edge.
template <class Semiring>
auto inside(const Hypergraph& graph, Semiring&& semiring) {
  std::vector<decltype(semiring.weight(graph.edges[0]))> values;
  values.reserve(graph.nodes.size());
  for (const Hypergraph::Edge& edge : graph.edges) {
    auto value = semiring.weight(edge);
    for (NodeId tail : graph.tails(edge)) semiring.multiply(value, values[tail]);
    if (edge.head == values.size()) {
      values.push_back(std::move(value));
    } else {
      semiring.add(values.back(), value);
    }
  }
  return values;
}

}  // namespace jointdec
