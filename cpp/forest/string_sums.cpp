#include "forest/string_sums.h"

#include "forest/inside.h"
#include "forest/node_splitter.h"
#include "forest/string_hash.h"

namespace jointdec {

StringSums sum_by_string(const Hypergraph& graph, size_t string_limit, const Stop& stop) {
  NodeSplitter<StringHash, LogSemiring> splitter(
      graph, string_limit, stop,
      [](const Hypergraph::Edge& edge, auto tail) { return StringHash(*edge.rule, tail); });
  HypergraphBuilder& builder = splitter.builder();
  const NodeId goal = builder.add_node(graph.nodes.back().place);
  const auto whole = splitter.parts_of(graph.goal());
  for (const auto& string : whole) builder.add_edge(goal, &link_rule(), 0, {}, {&string.node, 1});

  StringSums sums{builder.build(goal, graph.context, graph.has_lm), {}};
  for (EdgeId link : sums.graph.incoming(sums.graph.goal())) {
    const NodeId node = sums.graph.tails(sums.graph.edges[link])[0];
    sums.translations.push_back({node, whole[sums.translations.size()].weight});
  }
  return sums;
}

}  // namespace jointdec
