#include "extraction/t2s_extractor.h"

#include "base/limits.h"
#include "extraction/target_labels.h"

namespace jointdec {
namespace {

// Makes the rules of one pair's fragments.
class FragmentRules {
 public:
  FragmentRules(const SentencePair& pair, const T2sLimits& limits, PairAlignment& alignment,
                TableRule& rule, const RuleSink& sink)
      : pair_(pair),
        tree_(pair.source_tree),
        limits_(limits),
        alignment_(alignment),
        rule_(rule),
        sink_(sink) {}

  bool has_any() const {
    return !tree_.nodes.empty() && !pair_.links.empty() &&
           !(limits_.target_labels && pair_.target_tree.nodes.empty());
  }

  // Only a frontier node has one.
  std::optional<Span> target_of(uint32_t node) const {
    if (node == 0) return Span{0, static_cast<uint32_t>(pair_.target.size())};
    return alignment_.project(tree_.nodes[node].span);
  }

  void offer_fragment(uint32_t root, std::span<const uint32_t> variables, Span target) {
    if (!variables.empty()) return offer(root, variables, target);
    for (Span wider : alignment_.widen_target(target)) offer(root, {}, wider);
  }

  void offer_deletion(uint32_t id) {
    const SymbolTree::Node& node = tree_.nodes[id];
    const bool is_preterminal = node.children.empty() && node.span.width() == 1;
    if (is_preterminal && alignment_.links_in(node.span) == 0) offer(id, {}, {});
  }

 private:
  void offer(uint32_t root, std::span<const uint32_t> variables, Span target) {
    gaps_.clear();
    for (uint32_t node : variables) gaps_.push_back({tree_.nodes[node].span, *target_of(node)});
    alignment_.fill_target({tree_.nodes[root].span, target}, gaps_, rule_);
    if (rule_.target.size() > limits_.target_symbols) return;
    if (limits_.target_labels) {
      rule_.labels = {root == 0 ? pair_.target_tree.nodes[0].label : label_of(pair_, target)};
      for (const PhrasePair& gap : gaps_) rule_.labels.push_back(label_of(pair_, gap.target));
    }
    spell_fragment(tree_, root, variables, rule_.source);
    if (rule_.source.size() <= limits::kRuleSymbols) sink_(rule_);
  }

  const SentencePair& pair_;
  const SymbolTree& tree_;
  const T2sLimits& limits_;
  PairAlignment& alignment_;
  TableRule& rule_;
  const RuleSink& sink_;
  std::vector<PhrasePair> gaps_;
};

void extract(const SentencePair& pair, const T2sLimits& limits, const RuleSink& sink) {
  PairAlignment alignment(pair);
  TableRule rule;
  FragmentRules rules(pair, limits, alignment, rule, sink);
  if (!rules.has_any()) return;
  std::vector<Span> targets;
  std::vector<bool> is_frontier;
  for (uint32_t node = 0; node < pair.source_tree.nodes.size(); ++node) {
    const std::optional<Span> target = rules.target_of(node);
    is_frontier.push_back(target.has_value());
    targets.push_back(target.value_or(Span{}));
    rules.offer_deletion(node);
  }
  for_each_fragment(
      pair.source_tree, is_frontier, is_frontier, limits.fragments,
      [&](uint32_t root, auto variables) { rules.offer_fragment(root, variables, targets[root]); });
}

void extract_at(const SymbolTree& tree, const Placement& place, FragmentRules rules) {
  if (!rules.has_any()) return;
  auto node_at = [&](Span symbols) -> uint32_t {
    return std::ranges::lower_bound(tree.nodes, symbols, {}, &SymbolTree::Node::symbols) -
           tree.nodes.begin();
  };
  const uint32_t root = node_at(place.whole);
  const std::optional<Span> target = rules.target_of(root);
  if (!target) return rules.offer_deletion(root);
  std::vector<uint32_t> variables;
  for (Span tail : place.tails) variables.push_back(node_at(tail));
  rules.offer_fragment(root, variables, *target);
}

}  // namespace

Extractor t2s_extractor(const T2sLimits& limits) {
  return {.shape = SourceShape::kTree,
          .limits = {.fragments = limits.fragments},
          .extract = [limits](const SentencePair& pair,
                              const RuleSink& sink) { extract(pair, limits, sink); },
          .extract_at =
              [limits](const SentencePair& pair, PairAlignment& alignment, const Placement& place,
                       TableRule& rule, const RuleSink& sink) {
                extract_at(pair.source_tree, place, {pair, limits, alignment, rule, sink});
              },
          .has_labels = limits.target_labels};
}

}  // namespace jointdec
