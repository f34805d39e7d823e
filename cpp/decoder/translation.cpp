#include "decoder/translation.h"

#include <algorithm>

namespace jointdec {

Translation to_translation(const Hypergraph& graph, const Derivation& derivation, double score,
                           bool with_derivation) {
  Translation translation{target_text(graph, derivation),
                          score,
                          feature_values(graph, derivation),
                          {},
                          std::vector<uint32_t>(graph.context->run->models.size())};
  if (with_derivation) translation.derivation = describe(graph, derivation);
  const size_t models = translation.table_rules.size();
  translation.words_by_origin.resize(models + 2);
  for (EdgeId id : derivation) {
    const Hypergraph::Edge& edge = graph.edges[id];
    const RuleOrigin& origin = *edge.rule->origin;
    if (origin.kind == RuleKind::kTable) ++translation.table_rules[origin.model];
    const size_t slot = origin.kind == RuleKind::kTable
                            ? origin.model
                            : models + (origin.kind == RuleKind::kGlossary);
    translation.words_by_origin[slot] +=
        std::ranges::count_if(edge.rule->target(), symbol::is_word);
  }
  return translation;
}

Translation& TranslationList::add(Translation translation) {
  const size_t words = std::ranges::count(translation.text, ' ') + 1;
  size_.add(translation.text.size(), words + translation.features.size(), 1);
  for (const DerivationStep& step : translation.derivation) {
    size_.add(step.rule.text.size(),
              step.words.size() + step.features.size() + step.rule.alignment.size(), 1);
  }
  return entries_.emplace_back(std::move(translation));
}

}  // namespace jointdec
