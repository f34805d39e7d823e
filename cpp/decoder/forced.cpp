#include "decoder/forced.h"

#include "forest/distribution.h"
#include "forest/intersection.h"
#include "forest/kbest.h"

namespace jointdec {
namespace {

// All derivations spell `words`, so each LM's score is one number, which the goal's edges carry.
void add_lm(Hypergraph& graph, const LanguageModels& lms, const std::vector<std::string>& words) {
  std::vector<Symbol> symbols;
  for (const std::string& word : words) symbols.push_back(symbol::word(lms.words->index(word)));
  LmState state;
  auto score = [&](const std::shared_ptr<const LanguageModel>& lm) {
    return lm ? lm->join(symbols, nullptr, {.begin = true, .end = true}, state) : 0;
  };
  const LmScores whole{score(lms.words), score(lms.classes)};
  const RunNames& run = *graph.context->run;
  for (Hypergraph::Edge& edge : graph.edges) {
    if (edge.head == graph.goal()) edge.lm = whole;
    edge.score += run.weight(run.lm) * edge.lm.words + run.weight(run.class_lm) * edge.lm.classes +
                  run.weight(run.lm_oov) * edge.rule->lm_oov;
  }
  graph.has_lm = true;
}

}  // namespace

std::optional<Forced> force(const Forest& forest, const LanguageModels& lms,
                            const Reranker* reranker, const std::vector<std::string>& words,
                            bool with_derivation, const Stop& stop) {
  std::optional<Hypergraph> graph = intersect(forest, words, stop);
  if (!graph) return std::nullopt;
  if (lms.words) add_lm(*graph, lms, words);
  Shortlist list(std::move(*graph));
  KBest kbest(list.graph, KBest::kAllDerivations);
  const KBest::Entry best = *kbest.find(list.graph.goal(), 0, stop);
  list.add({kbest.derivation(best), best.score});
  if (reranker) list.rerank(*reranker, stop);
  return Forced{list.first(1, with_derivation)[0],
                Distribution(list.graph, 1).inside().back() + list.entries[0].reranked.score};
}

}  // namespace jointdec
