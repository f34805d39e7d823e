#include "forest/word_support.h"

#include <algorithm>
#include <unordered_map>

namespace jointdec {

std::map<std::string, WordSupport> word_support(const Distribution& distribution,
                                                const std::vector<std::string>& words) {
  const Hypergraph& graph = distribution.graph();
  std::map<std::string, WordSupport> supports;
  std::unordered_map<WordId, WordSupport*> by_id;
  for (const std::string& word : words) {
    supports[word].by_source.resize(graph.context->source.size());
    by_id[graph.context->find_target_word(word)] = &supports[word];
  }

  const std::vector<double> posteriors = distribution.posteriors().edges;
  for (EdgeId id = 0; id < posteriors.size(); ++id) {
    const Hypergraph::Edge& edge = graph.edges[id];
    const std::span<const Symbol> target = edge.rule->target();
    for (auto part = target.begin(); part != target.end(); ++part) {
      const auto found = symbol::is_word(*part) ? by_id.find(symbol::id(*part)) : by_id.end();
      if (found == by_id.end()) continue;
      WordSupport& support = *found->second;
      support.expected_count += posteriors[id];
      if (std::find(target.begin(), part, *part) != part) continue;
      // A derivation reads each source word with one rule, so these events never overlap.
      const Span span = graph.place(edge.head).span;
      uint32_t position = span.begin;
      for (NodeId tail : graph.tails(edge)) {
        const Span gap = graph.place(tail).span;
        while (position < gap.begin) support.by_source[position++] += posteriors[id];
        position = gap.end;
      }
      while (position < span.end) support.by_source[position++] += posteriors[id];
    }
  }
  return supports;
}

}  // namespace jointdec
