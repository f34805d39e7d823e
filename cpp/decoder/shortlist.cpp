#include "decoder/shortlist.h"

#include <algorithm>

namespace jointdec {

void Shortlist::add(Entry entry) {
  size_.add(sizeof(EdgeId) * entry.derivation.size(), 0, 0);
  entries.push_back(std::move(entry));
}

Vocabulary Shortlist::rerank(const Reranker& reranker, const Stop& stop) {
  Reranker::Sentence sentence(reranker, *graph.context);
  for (Entry& entry : entries) {
    stop.check();
    entry.reranked = sentence.score(graph, entry.derivation);
    entry.score += entry.reranked.score;
    size_.add(sizeof(uint32_t) * entry.reranked.sparse.size(), 0, 0);
  }
  return sentence.sparse_names();
}

void Shortlist::sort() { std::ranges::stable_sort(entries, std::greater(), &Entry::score); }

std::vector<Translation> Shortlist::first(size_t count, bool with_derivations) const {
  TranslationList found;
  for (const Entry& entry : entries | std::views::take(count)) {
    Translation& added =
        found.add(to_translation(graph, entry.derivation, entry.score, with_derivations));
    added.consensus = entry.consensus;
    added.reranked = entry.reranked.dense;
  }
  return found.take();
}

}  // namespace jointdec
