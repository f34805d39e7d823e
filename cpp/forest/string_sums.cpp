#include "forest/string_sums.h"

#include <algorithm>

#include "base/hash_index.h"
#include "forest/hypergraph_builder.h"
#include "forest/inside.h"
#include "forest/string_hash.h"

namespace jointdec {
namespace {

class StringSummer {
 public:
  StringSummer(const Hypergraph& graph, size_t string_limit, const Stop& stop)
      : graph_(graph), limit_(string_limit > 0 ? string_limit : SIZE_MAX), stop_(stop) {}

  StringSums run() {
    for (NodeId node = 0; node < graph_.nodes.size(); ++node) split(node);
    const NodeId goal = builder_.add_node(graph_.nodes.back().place);
    const std::span<const String> whole = strings_of(graph_.goal());
    for (const String& string : whole)
      builder_.add_edge(goal, &link_rule(), 0, 0, {&string.node, 1});

    StringSums sums{builder_.build(goal, graph_.context, graph_.has_lm), {}};
    for (EdgeId link : sums.graph.incoming(sums.graph.goal())) {
      const NodeId node = sums.graph.tails(sums.graph.edges[link])[0];
      sums.translations.push_back({node, whole[sums.translations.size()].log_mass});
    }
    return sums;
  }

 private:
  struct String {
    StringHash hash;
    double log_mass;
    NodeId node;  // in the builder
  };

  std::span<const String> strings_of(NodeId node) const {
    return {strings_.data() + starts_[node], strings_.data() + starts_[node + 1]};
  }

  void split(NodeId node) {
    index_.clear();
    fresh_.clear();
    for (EdgeId id : graph_.incoming(node)) {
      const Hypergraph::Edge& edge = graph_.edges[id];
      chosen_.resize(edge.arity);
      tails_.resize(edge.arity);
      choose_tails(edge, 0, 1, edge.score);
    }
    std::ranges::sort(fresh_, [](const String& a, const String& b) {
      return a.log_mass != b.log_mass ? a.log_mass > b.log_mass : a.node < b.node;
    });
    strings_.insert(strings_.end(), fresh_.begin(),
                    fresh_.begin() + std::min(limit_, fresh_.size()));
    starts_.push_back(strings_.size());
  }

  // At least `rank_product` of the edge's choices are as heavy as this one, which bounds the work.
  void choose_tails(const Hypergraph::Edge& edge, uint32_t tail, size_t rank_product,
                    double log_mass) {
    if (tail == edge.arity) return add(edge, log_mass);
    const std::span<const String> options = strings_of(graph_.tails(edge)[tail]);
    for (size_t rank = 1; rank <= std::min(options.size(), limit_ / rank_product); ++rank) {
      chosen_[tail] = &options[rank - 1];
      tails_[tail] = chosen_[tail]->node;
      choose_tails(edge, tail + 1, rank_product * rank, log_mass + chosen_[tail]->log_mass);
    }
  }

  void add(const Hypergraph::Edge& edge, double log_mass) {
    stop_.check();
    const StringHash hash(*edge.rule, [&](uint32_t tail) { return chosen_[tail]->hash; });
    const uint32_t at = index_.insert(hash.key(), fresh_.size());
    if (at == fresh_.size()) {
      fresh_.push_back({hash, log_mass, builder_.add_node(graph_.nodes[edge.head].place)});
    } else {
      fresh_[at].log_mass = log_add(fresh_[at].log_mass, log_mass);
    }
    builder_.add_edge(fresh_[at].node, edge.rule, edge.score, edge.lm, tails_);
  }

  const Hypergraph& graph_;
  const size_t limit_;
  const Stop& stop_;
  HypergraphBuilder builder_;
  HashIndex index_;
  std::vector<String> strings_, fresh_;
  std::vector<size_t> starts_{0};
  std::vector<const String*> chosen_;
  std::vector<NodeId> tails_;
};

}  // namespace

StringSums sum_by_string(const Hypergraph& graph, size_t string_limit, const Stop& stop) {
  return StringSummer(graph, string_limit, stop).run();
}

}  // namespace jointdec
