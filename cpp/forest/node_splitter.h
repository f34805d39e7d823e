#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/hash_index.h"
#include "base/stop.h"
#include "forest/hypergraph_builder.h"

namespace jointdec {

// Splits each node of a hypergraph into parts, by a key computed from the strings of its
// derivations. A node keeps the `limit` parts with the highest weight in the semiring; 0 is no
// limit.
//
// make_key(edge, key_of_tail) gives a Key, whose key() is a well-mixed hash.
template <class Key, class Semiring>
class NodeSplitter {
 public:
  struct Part {
    Key key;
    double weight;
    NodeId node;  // in the builder
  };

  template <class MakeKey>
  NodeSplitter(const Hypergraph& graph, size_t limit, const Stop& stop, MakeKey make_key)
      : graph_(graph), limit_(limit > 0 ? limit : SIZE_MAX), stop_(stop) {
    for (NodeId node = 0; node < graph.nodes.size(); ++node) {
      index_.clear();
      fresh_.clear();
      for (EdgeId id : graph.incoming(node)) {
        const Hypergraph::Edge& edge = graph.edges[id];
        chosen_.resize(edge.arity);
        tails_.resize(edge.arity);
        choose_tails(edge, 0, 1, edge.score, make_key);
      }
      std::ranges::sort(fresh_, [](const Part& a, const Part& b) {
        return a.weight != b.weight ? a.weight > b.weight : a.node < b.node;
      });
      parts_.insert(parts_.end(), fresh_.begin(), fresh_.begin() + std::min(limit_, fresh_.size()));
      starts_.push_back(parts_.size());
    }
  }

  // Heaviest first.
  std::span<const Part> parts_of(NodeId node) const {
    return {parts_.data() + starts_[node], parts_.data() + starts_[node + 1]};
  }
  HypergraphBuilder& builder() { return builder_; }

 private:
  // Tries the combinations of the tails' parts. Parts are sorted, so at least `rank_product` (the
  // product of the chosen ranks) combinations weigh as much as this one. It is skipped if that is
  // above the limit.
  template <class MakeKey>
  void choose_tails(const Hypergraph::Edge& edge, uint32_t tail, size_t rank_product, double weight,
                    MakeKey& make_key) {
    if (tail == edge.arity) {
      return add(edge, weight,
                 make_key(edge, [&](uint32_t k) -> auto& { return chosen_[k]->key; }));
    }
    const std::span<const Part> options = parts_of(graph_.tails(edge)[tail]);
    for (size_t rank = 1; rank <= std::min(options.size(), limit_ / rank_product); ++rank) {
      chosen_[tail] = &options[rank - 1];
      tails_[tail] = chosen_[tail]->node;
      choose_tails(edge, tail + 1, rank_product * rank, weight + chosen_[tail]->weight, make_key);
    }
  }

  void add(const Hypergraph::Edge& edge, double weight, const Key& key) {
    stop_.check();
    const uint32_t at = index_.insert(key.key(), fresh_.size());
    if (at == fresh_.size()) {
      fresh_.push_back({key, weight, builder_.add_node(graph_.nodes[edge.head].place)});
    } else {
      Semiring().add(fresh_[at].weight, weight);
    }
    builder_.add_edge(fresh_[at].node, edge.rule, edge.score, edge.lm, tails_);
  }

  const Hypergraph& graph_;
  const size_t limit_;
  const Stop& stop_;
  HypergraphBuilder builder_;
  HashIndex index_;
  std::vector<Part> parts_, fresh_;
  std::vector<size_t> starts_{0};
  std::vector<const Part*> chosen_;
  std::vector<NodeId> tails_;
};

}  // namespace jointdec
