#include "forest/derivation.h"

namespace jointdec {
namespace {

void append_words(const Hypergraph& graph, const Derivation& derivation,
                  const std::vector<uint32_t>& ends, uint32_t at, std::vector<WordId>& words) {
  for (Symbol part : graph.edges[derivation[at]].rule->target()) {
    if (symbol::is_word(part)) {
      words.push_back(symbol::id(part));
      continue;
    }
    uint32_t tail = at + 1;
    for (uint32_t skipped = 0; skipped < symbol::id(part); ++skipped) tail = ends[tail];
    append_words(graph, derivation, ends, tail, words);
  }
}

}  // namespace

std::vector<uint32_t> subtree_ends(const Hypergraph& graph, const Derivation& derivation) {
  std::vector<uint32_t> ends(derivation.size());
  for (uint32_t at = derivation.size(); at-- > 0;) {
    ends[at] = at + 1;
    for (uint32_t i = 0; i < graph.edges[derivation[at]].arity; ++i) ends[at] = ends[ends[at]];
  }
  return ends;
}

std::vector<WordId> target_words(const Hypergraph& graph, const Derivation& derivation) {
  std::vector<WordId> words;
  append_words(graph, derivation, subtree_ends(graph, derivation), 0, words);
  return words;
}

std::string target_text(const Hypergraph& graph, const Derivation& derivation) {
  std::string text;
  for (WordId word : target_words(graph, derivation)) {
    if (!text.empty()) text += ' ';
    text += graph.context->target_word(word);
  }
  return text;
}

std::vector<double> feature_values(const Hypergraph& graph, const Derivation& derivation) {
  std::vector<FeatureValue> parts;
  for (EdgeId edge : derivation) graph.append_features(graph.edges[edge], parts);
  std::vector<double> values(graph.context->run->features.size());
  for (const FeatureValue& part : parts) values[part.id] += part.value;
  return values;
}

std::vector<DerivationStep> describe(const Hypergraph& graph, const Derivation& derivation) {
  std::vector<DerivationStep> steps;
  for (EdgeId id : derivation) {
    const Hypergraph::Edge& edge = graph.edges[id];
    const RuleOrigin& origin = *edge.rule->origin;
    if (origin.kind == RuleKind::kLink) continue;
    const Place& place = graph.place(edge.head);
    steps.push_back({origin.kind,
                     origin.model,
                     place.span,
                     place.label,
                     origin.details(*edge.rule),
                     {},
                     {},
                     {},
                     edge.score});
    DerivationStep& step = steps.back();
    for (Symbol part : edge.rule->target()) {
      const bool is_word = symbol::is_word(part);
      step.order.push_back(is_word ? -1 : static_cast<int>(symbol::id(part)));
      if (is_word) step.words.emplace_back(graph.context->target_word(symbol::id(part)));
    }
    graph.append_features(edge, step.features);
  }
  return steps;
}

}  // namespace jointdec
