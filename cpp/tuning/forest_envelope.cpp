// Bottom-up: an edge's envelope is the sum of its own line and its tails' envelopes, and a node's
// is the highest of its edges'.
#include "tuning/forest_envelope.h"

#include <algorithm>

#include "tuning/envelope.h"

namespace jointdec::tuning {
namespace {

class NodeEnvelopes {
 public:
  // From `begin` on, the node's best derivation has this line and starts with this edge.
  struct Stretch {
    double begin;
    Line line;
    EdgeId edge;
  };

  NodeEnvelopes(const Hypergraph& graph, double low, double high)
      : graph_(graph), low_(low), high_(high) {}

  std::span<const Stretch> operator[](NodeId node) const {
    return std::span(stretches_).subspan(firsts_[node], firsts_[node + 1] - firsts_[node]);
  }

  // Sweeps through the tails' envelopes together.
  void add_edge(EdgeId edge, Line own) {
    cursors_.clear();
    for (NodeId tail : graph_.tails(graph_.edges[edge])) cursors_.push_back((*this)[tail]);
    while (true) {
      Line line = own;
      std::span<const Stretch>* next = nullptr;
      for (auto& cursor : cursors_) {
        line.slope += cursor[0].line.slope;
        line.intercept += cursor[0].line.intercept;
        if (cursor.size() > 1 && (!next || cursor[1].begin < (*next)[1].begin)) next = &cursor;
      }
      lines_.push_back(line);
      edges_.push_back(edge);
      if (!next) return;
      *next = next->subspan(1);
    }
  }

  void finish_node() {
    line_envelope(lines_, low_, high_, pieces_);
    for (auto [begin, winner] : pieces_)
      stretches_.push_back({begin, lines_[winner], edges_[winner]});
    firsts_.push_back(stretches_.size());
    lines_.clear();
    edges_.clear();
  }

  Derivation best_at(double step) const {
    Derivation derivation;
    for (std::vector<NodeId> agenda{graph_.goal()}; !agenda.empty();) {
      const auto stretches = (*this)[agenda.back()];
      agenda.pop_back();
      const EdgeId edge =
          (std::ranges::upper_bound(stretches, step, {}, &Stretch::begin) - 1)->edge;
      derivation.push_back(edge);
      const auto tails = graph_.tails(graph_.edges[edge]);
      agenda.insert(agenda.end(), tails.rbegin(), tails.rend());
    }
    return derivation;
  }

 private:
  const Hypergraph& graph_;
  double low_, high_;
  std::vector<Stretch> stretches_;
  std::vector<size_t> firsts_{0};
  // The state of the current node.
  std::vector<Line> lines_;
  std::vector<EdgeId> edges_;
  std::vector<Piece> pieces_;
  std::vector<std::span<const Stretch>> cursors_;
};

}  // namespace

Candidates forest_envelope(const Hypergraph& graph, EdgeFeatures& features,
                           std::span<const double> weights, std::span<const double> direction,
                           double low, double high, const Stop& stop) {
  NodeEnvelopes envelopes(graph, low, high);
  for (NodeId node = 0; node < graph.nodes.size(); ++node) {
    stop.check();
    for (EdgeId edge : graph.incoming(node)) {
      Line own{0, 0};
      for (size_t f = 0; float value : features[edge]) {
        own.slope += direction[f] * value;
        own.intercept += weights[f++] * value;
      }
      envelopes.add_edge(edge, own);
    }
    envelopes.finish_node();
  }
  Candidates candidates;
  const auto goal = envelopes[graph.goal()];
  for (size_t i = 0; i < goal.size(); ++i) {
    const double end = i + 1 < goal.size() ? goal[i + 1].begin : high;
    add_derivation(graph, envelopes.best_at((goal[i].begin + end) / 2), features, candidates);
  }
  return candidates;
}

}  // namespace jointdec::tuning
