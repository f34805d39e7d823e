#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "base/stop.h"
#include "forest/derivation.h"

namespace jointdec {

// Gives each derivation of a hypergraph a probability in proportion to exp(scale · score).
// The hypergraph must outlive it.
class Distribution {
 public:
  Distribution(const Hypergraph& graph, double scale);

  const Hypergraph& graph() const { return graph_; }
  // ln Σ exp(scale · score) over each node's derivations, and over the ways to complete them.
  const std::vector<double>& inside() const { return inside_; }
  std::vector<double> outside() const;
  // The probability of an edge, given that the derivation has its head.
  double probability(EdgeId edge) const { return probabilities_[edge]; }

  // The probability that a derivation has each node, and each edge.
  struct Posteriors {
    std::vector<double> nodes, edges;
  };
  Posteriors posteriors() const;

  double entropy() const;                                         // in nats
  std::vector<double> expected_features(const Stop& stop) const;  // by feature id
  Derivation sample(std::mt19937_64& random) const;

 private:
  const Hypergraph& graph_;
  double scale_;
  std::vector<double> inside_, probabilities_;
};

// Inside and outside scores with the best derivation in place of the sum.
struct BestPaths {
  explicit BestPaths(const Hypergraph& graph);

  std::vector<double> inside, outside;
  // For each node, the last edge of its best derivation, and the edge that has it as a tail in the
  // best whole derivation through it.
  std::vector<EdgeId> best_incoming, best_outgoing;
};

}  // namespace jointdec
