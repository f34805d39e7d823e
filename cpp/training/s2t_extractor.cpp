#include "training/s2t_extractor.h"

#include <algorithm>

#include "training/target_labels.h"

namespace jointdec {
namespace {

// The scope of a rule is the number of gap boundaries that no adjacent word fixes. Parsing takes
// time in the sentence length to that power.
uint32_t scope(const std::vector<Symbol>& source) {
  uint32_t loose = source.back() == symbol::kGap;
  for (size_t at = 0; at < source.size(); ++at) {
    loose += source[at] == symbol::kGap && (at == 0 || source[at - 1] == symbol::kGap);
  }
  return loose;
}

void extract(const SentencePair& pair, const S2tLimits& limits, const RuleSink& sink) {
  if (pair.target_tree.nodes.empty() || pair.links.empty()) return;
  PairAlignment alignment(pair);
  const SymbolTree tree = binarize_by_alignment(pair, alignment);
  std::vector<PhrasePair> phrases, gaps;
  std::vector<bool> is_frontier;
  for (const SymbolTree::Node& node : tree.nodes) {
    const std::optional<Span> source = alignment.project_back(node.span);
    is_frontier.push_back(source.has_value());
    phrases.push_back({source.value_or(Span{}), node.span});
  }
  phrases.front().source = {0, static_cast<uint32_t>(pair.source.size())};

  TableRule rule;
  std::vector<uint32_t> tails;
  for_each_fragment(tree, is_frontier, limits.fragments, [&](uint32_t root, auto variables) {
    tails.assign(variables.begin(), variables.end());
    std::ranges::sort(tails, {}, [&](uint32_t node) { return phrases[node].source; });
    gaps.clear();
    rule.labels = {tree.nodes[root].label};
    for (uint32_t node : tails) {
      gaps.push_back(phrases[node]);
      rule.labels.push_back(tree.nodes[node].label);
    }
    const Span tight = phrases[root].source;
    for (Span source : gaps.empty() ? alignment.widen_source(tight) : std::vector{tight}) {
      alignment.fill_source(source, gaps, rule);
      if (rule.source.size() > limits.source_symbols || scope(rule.source) > limits.scope) continue;
      if (rule.source.size() == 1 && gaps.size() == 1) continue;  // it would make a cycle
      alignment.fill_target({source, phrases[root].target}, gaps, rule);
      sink(rule);
    }
  });
}

}  // namespace

Extractor s2t_extractor(const S2tLimits& limits) {
  return {SourceShape::kString,
          [limits](const SentencePair& pair, const RuleSink& sink) { extract(pair, limits, sink); },
          limits.least_share};
}

}  // namespace jointdec
