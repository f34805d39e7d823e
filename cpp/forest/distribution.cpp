#include "forest/distribution.h"

#include <algorithm>
#include <cmath>

namespace jointdec {

Distribution::Distribution(const Hypergraph& graph, double scale)
    : graph_(graph),
      scale_(scale),
      inside_(graph.nodes.size()),
      probabilities_(graph.edges.size()) {
  for (NodeId node = 0; node < graph.nodes.size(); ++node) {
    double top = -kInfinity, sum = 0;
    for (EdgeId id : graph.incoming(node)) {
      double score = scale * graph.edges[id].score;
      for (NodeId tail : graph.tails(graph.edges[id])) score += inside_[tail];
      top = std::max(top, probabilities_[id] = score);
    }
    for (EdgeId id : graph.incoming(node))
      sum += probabilities_[id] = std::exp(probabilities_[id] - top);
    for (EdgeId id : graph.incoming(node)) probabilities_[id] /= sum;
    inside_[node] = top + std::log(sum);
  }
}

std::vector<double> Distribution::outside() const {
  // Until a node's turn comes, its outside score is outside[node] + ln sums[node].
  std::vector<double> outside(graph_.nodes.size(), -kInfinity), sums(graph_.nodes.size(), 1);
  outside.back() = 0;
  for (NodeId node = graph_.nodes.size(); node-- > 0;) {
    outside[node] += std::log(sums[node]);
    for (EdgeId id : graph_.incoming(node)) {
      const std::span<const NodeId> tails = graph_.tails(graph_.edges[id]);
      double through = outside[node] + scale_ * graph_.edges[id].score;
      for (NodeId tail : tails) through += inside_[tail];
      for (NodeId tail : tails) {
        const double term = through - inside_[tail];
        if (term <= outside[tail]) {
          sums[tail] += std::exp(term - outside[tail]);
        } else {
          sums[tail] = sums[tail] * std::exp(outside[tail] - term) + 1;
          outside[tail] = term;
        }
      }
    }
  }
  return outside;
}

Distribution::Posteriors Distribution::posteriors() const {
  Posteriors of{std::vector<double>(graph_.nodes.size()),
                std::vector<double>(probabilities_.size())};
  of.nodes.back() = 1;
  for (EdgeId id = graph_.edges.size(); id-- > 0;) {
    const Hypergraph::Edge& edge = graph_.edges[id];
    of.edges[id] = of.nodes[edge.head] * probabilities_[id];
    for (NodeId tail : graph_.tails(edge)) of.nodes[tail] += of.edges[id];
  }
  return of;
}

double Distribution::entropy() const {
  const std::vector<double> edges = posteriors().edges;
  double entropy = 0;
  for (EdgeId id = 0; id < edges.size(); ++id) {
    if (edges[id] > 0) entropy -= edges[id] * std::log(probabilities_[id]);
  }
  return entropy;
}

std::vector<double> Distribution::expected_features(const Stop& stop) const {
  const std::vector<double> edges = posteriors().edges;
  std::vector<double> expected(graph_.context->run->features.size());
  std::vector<FeatureValue> features;
  for (EdgeId id = 0; id < edges.size(); ++id) {
    stop.check();
    features.clear();
    graph_.append_features(graph_.edges[id], features);
    for (const auto [feature, value] : features) expected[feature] += edges[id] * value;
  }
  return expected;
}

Derivation Distribution::sample(std::mt19937_64& random) const {
  Derivation derivation;
  for (std::vector<NodeId> open{graph_.goal()}; !open.empty();) {
    const Hypergraph::Node& node = graph_.nodes[open.back()];
    open.pop_back();
    // The standard's distributions differ between libraries; its generators do not.
    double left = std::ldexp(random() >> 11, -53);
    EdgeId id = node.first_edge;
    while (id + 1 < node.end_edge && (left -= probabilities_[id]) >= 0) ++id;
    derivation.push_back(id);
    const std::span<const NodeId> tails = graph_.tails(graph_.edges[id]);
    open.insert(open.end(), tails.rbegin(), tails.rend());
  }
  return derivation;
}

BestPaths::BestPaths(const Hypergraph& graph)
    : inside(graph.nodes.size(), -kInfinity),
      outside(inside),
      best_incoming(inside.size()),
      best_outgoing(inside.size()) {
  auto score_of = [&](const Hypergraph::Edge& edge) {
    double score = edge.score;
    for (NodeId tail : graph.tails(edge)) score += inside[tail];
    return score;
  };
  for (EdgeId id = 0; id < graph.edges.size(); ++id) {
    const Hypergraph::Edge& edge = graph.edges[id];
    if (const double score = score_of(edge); score > inside[edge.head]) {
      inside[edge.head] = score;
      best_incoming[edge.head] = id;
    }
  }
  outside.back() = 0;
  for (EdgeId id = graph.edges.size(); id-- > 0;) {
    const Hypergraph::Edge& edge = graph.edges[id];
    const double through = outside[edge.head] + score_of(edge);
    for (NodeId tail : graph.tails(edge)) {
      if (through - inside[tail] < outside[tail]) continue;
      outside[tail] = through - inside[tail];
      best_outgoing[tail] = id;
    }
  }
}

}  // namespace jointdec
