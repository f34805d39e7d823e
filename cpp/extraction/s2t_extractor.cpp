#include "extraction/s2t_extractor.h"

#include <algorithm>

#include "extraction/target_labels.h"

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

bool has_rules(const SentencePair& pair) {
  return !pair.target_tree.nodes.empty() && !pair.links.empty();
}

std::vector<Span> frontier_spans(const SentencePair& pair, const PairAlignment& alignment) {
  std::vector<Span> spans;
  if (!has_rules(pair)) return spans;
  for (const SymbolTree::Node& node : binarize_by_alignment(pair, alignment).nodes) {
    if (const auto source = alignment.project_back(node.span)) spans.push_back(*source);
  }
  return spans;
}

// Without a placement, it gives all the pair's rules.
void extract(const SentencePair& pair, PairAlignment& alignment, const Placement* only,
             const S2tLimits& limits, TableRule& rule, const RuleSink& sink) {
  if (!has_rules(pair) || (only && !alignment.project(only->whole))) return;
  const SymbolTree tree = binarize_by_alignment(pair, alignment);
  std::vector<PhrasePair> phrases, gaps;
  std::vector<bool> is_frontier;
  for (const SymbolTree::Node& node : tree.nodes) {
    const std::optional<Span> source = alignment.project_back(node.span);
    is_frontier.push_back(source.has_value());
    phrases.push_back({source.value_or(Span{}), node.span});
  }
  phrases.front().source = {0, static_cast<uint32_t>(pair.source.size())};

  std::vector<bool> is_root = is_frontier;
  for (size_t node = 0; only && node < is_root.size(); ++node) {
    is_root[node] = is_root[node] &&
                    std::ranges::count(alignment.widen_source(phrases[node].source), only->whole);
  }
  if (std::ranges::count(is_root, true) == 0) return;

  std::vector<uint32_t> tails;
  for_each_fragment(
      tree, is_frontier, is_root, limits.fragments, [&](uint32_t root, auto variables) {
        tails.assign(variables.begin(), variables.end());
        std::ranges::sort(tails, {}, [&](uint32_t node) { return phrases[node].source; });
        gaps.clear();
        rule.labels = {tree.nodes[root].label};
        for (uint32_t node : tails) {
          gaps.push_back(phrases[node]);
          rule.labels.push_back(tree.nodes[node].label);
        }
        if (only && !std::ranges::equal(gaps, only->tails, {}, &PhrasePair::source)) return;
        const Span tight = phrases[root].source;
        for (Span source : alignment.widen_source(tight)) {
          if ((source != tight && !gaps.empty()) || (only && source != only->whole)) continue;
          alignment.fill_source(source, gaps, rule);
          if (rule.source.size() > limits.source_symbols || scope(rule.source) > limits.scope)
            continue;
          if (rule.source.size() == 1 && gaps.size() == 1) continue;  // it would make a cycle
          alignment.fill_target({source, phrases[root].target}, gaps, rule);
          sink(rule);
        }
      });
}

}  // namespace

Extractor s2t_extractor(const S2tLimits& limits) {
  return {.shape = SourceShape::kString,
          .limits = {.symbols = limits.source_symbols,
                     .phrase = limits.source_symbols,
                     .gaps = limits.source_symbols,
                     .touching_gaps = limits.scope},
          .extract =
              [limits](const SentencePair& pair, const RuleSink& sink) {
                PairAlignment alignment(pair);
                TableRule rule;
                extract(pair, alignment, nullptr, limits, rule, sink);
              },
          .extract_at =
              [limits](const SentencePair& pair, PairAlignment& alignment, const Placement& place,
                       TableRule& rule, const RuleSink& sink) {
                extract(pair, alignment, &place, limits, rule, sink);
              },
          .gap_spans = frontier_spans,
          .has_labels = true,
          .least_share = limits.least_share};
}

}  // namespace jointdec
