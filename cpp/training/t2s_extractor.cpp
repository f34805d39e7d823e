#include "training/t2s_extractor.h"

#include "base/limits.h"
#include "training/target_labels.h"

namespace jointdec {
namespace {

void extract(const SentencePair& pair, const T2sLimits& limits, const RuleSink& sink) {
  const SymbolTree& tree = pair.source_tree;
  if (tree.nodes.empty() || pair.links.empty()) return;
  if (limits.target_labels && pair.target_tree.nodes.empty()) return;
  const SpanLabels label_of(pair);
  PairAlignment alignment(pair);
  TableRule rule;
  std::vector<PhrasePair> phrases, gaps;
  std::vector<bool> is_frontier;
  for (const SymbolTree::Node& node : tree.nodes) {
    const std::optional<Span> target = alignment.project(node.span);
    is_frontier.push_back(target.has_value());
    phrases.push_back({node.span, target.value_or(Span{})});
  }
  phrases.front().target = {0, static_cast<uint32_t>(pair.target.size())};

  auto offer = [&](uint32_t root, std::span<const uint32_t> variables, Span target) {
    gaps.clear();
    for (uint32_t variable : variables) gaps.push_back(phrases[variable]);
    alignment.fill_target({phrases[root].source, target}, gaps, rule);
    if (rule.target.size() > limits.target_symbols) return;
    if (limits.target_labels) {
      rule.labels = {root == 0 ? pair.target_tree.nodes[0].label : label_of(target)};
      for (const PhrasePair& gap : gaps) rule.labels.push_back(label_of(gap.target));
    }
    spell_fragment(tree, root, variables, rule.source);
    if (rule.source.size() <= limits::kRuleSymbols) sink(rule);
  };
  for_each_fragment(tree, is_frontier, limits.fragments, [&](uint32_t root, auto variables) {
    if (!variables.empty()) return offer(root, variables, phrases[root].target);
    for (Span target : alignment.widen_target(phrases[root].target)) offer(root, {}, target);
  });
  for (uint32_t id = 0; id < tree.nodes.size(); ++id) {
    const SymbolTree::Node& node = tree.nodes[id];
    const bool is_preterminal = node.children.empty() && node.span.width() == 1;
    if (is_preterminal && alignment.links_in(node.span) == 0) offer(id, {}, {});
  }
}

}  // namespace

Extractor t2s_extractor(const T2sLimits& limits) {
  return {SourceShape::kTree, [limits](const SentencePair& pair, const RuleSink& sink) {
            extract(pair, limits, sink);
          }};
}

}  // namespace jointdec
