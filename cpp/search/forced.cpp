#include "search/forced.h"

#include "forest/distribution.h"
#include "forest/intersection.h"
#include "forest/kbest.h"

namespace jointdec {
namespace {

// All derivations spell `words`, so the LM's score is one number, which the goal's edges carry.
void add_lm(Hypergraph& graph, const LanguageModel& lm, const std::vector<std::string>& words) {
  std::vector<Symbol> symbols;
  for (const std::string& word : words) symbols.push_back(symbol::word(lm.index(word)));
  LmState state;
  const float whole = lm.join(symbols, nullptr, {.begin = true, .end = true}, state);
  const RunNames& run = *graph.context->run;
  for (Hypergraph::Edge& edge : graph.edges) {
    if (edge.head == graph.goal()) edge.lm = whole;
    edge.score += run.weight(run.lm) * edge.lm + run.weight(run.lm_oov) * edge.rule->lm_oov;
  }
  graph.has_lm = true;
}

}  // namespace

std::optional<Forced> force(const Forest& forest, const LanguageModel* lm,
                            const std::vector<std::string>& words, bool with_derivation,
                            const Stop& stop) {
  std::optional<Hypergraph> graph = intersect(forest, words, stop);
  if (!graph) return std::nullopt;
  if (lm) add_lm(*graph, *lm, words);
  KBest kbest(*graph, KBest::kAllDerivations);
  const KBest::Entry best = *kbest.find(graph->goal(), 0, stop);
  return Forced{to_translation(*graph, kbest.derivation(best), best.score, with_derivation),
                Distribution(*graph, 1).inside().back()};
}

}  // namespace jointdec
