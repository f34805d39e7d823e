#include "decoder/decision.h"

#include <algorithm>

#include "base/tokens.h"
#include "decoder/forced.h"
#include "decoder/max_translation.h"

namespace jointdec {
namespace {

// Consensus decoding keeps this many edges for each source word in each model's view, and splits a
// node by at most this many combinations of first and last words.
constexpr size_t kEdgesPerWord = 40;
constexpr size_t kEndsPerNode = 8;

// How many translations a second pass sees. A long sentence has more that come close to the best.
size_t candidate_count(size_t words) { return std::clamp<size_t>(3 * words, 50, 200); }

void append_words(const std::string& text, std::vector<std::string>& words) {
  std::vector<std::string_view> views;
  split_words(text, views);
  words.insert(words.end(), views.begin(), views.end());
}

// Each of these lists up to `wanted` translations, and works harder only if it has under `count`.
Shortlist by_derivations(Decoder::Search& search, size_t count, size_t wanted) {
  Shortlist list = search.best_derivations(wanted);
  if (list.entries.size() < count && search.widen()) return search.best_derivations(wanted);
  return list;
}

Shortlist by_consensus(Decoder::Search& search, const ConsensusWeights& weights, size_t count,
                       size_t wanted, const Stop& stop) {
  auto list = [&](size_t edges, size_t ends) {
    const Hypergraph pruned = prune_for_consensus(search.graph(), weights.scale, edges);
    return consensus_translations(split_by_ends(pruned, ends, stop), weights, wanted, stop);
  };
  if (search.is_exact()) return list(SIZE_MAX, 0);
  const size_t words = search.forest().context->source.size();
  Shortlist found = list(kEdgesPerWord * words, kEndsPerNode);
  if (found.entries.size() >= count) return found;
  // The list came up short. Asking for a plain n-best list of the same length widens the search if
  // it was too narrow, and tells how many translations there are.
  const size_t available = by_derivations(search, count, count).entries.size();
  if (available > found.entries.size()) return list(SIZE_MAX, kEndsPerNode + available);
  return found;
}

// A sum costs too much to be wanted for more translations than the mode itself proposes.
Shortlist by_sums(Decoder::Search& search, size_t count, size_t wanted, const Stop& stop) {
  const size_t asked = search.is_exact() ? wanted : count;
  SummedTranslations summed = sum_translations(search, asked, false, stop);
  if (summed.entries.size() < count && search.widen()) {
    summed = sum_translations(search, asked, false, stop);
  }
  Shortlist list(std::move(summed.graph));
  for (SummedTranslations::Entry& entry : summed.entries | std::views::take(wanted)) {
    list.add({std::move(entry.derivation), entry.log_sum});
  }
  return list;
}

std::vector<Translation> best_of(Decoder::Search& search, const Request& request,
                                 const Stop& stop) {
  Shortlist list = shortlist(search, request, stop);
  if (request.reranker) {
    list.rerank(*request.reranker, stop);
    list.sort();
  }
  return list.first(request.count, request.with_derivations);
}

// Forces the best translations one by one, with no beam and over the unpruned forest.
std::vector<Translation> by_exact_sums(const Decoder& decoder, const Source& source,
                                       Decoder::Search& search, const Request& request,
                                       const Stop& stop) {
  Request longer = request;
  longer.count = std::max(request.count, request.rescore);
  std::vector<Translation> found = best_of(search, longer, stop);
  std::optional<Forest> whole;
  if (search.forest().may_lack_edges) whole = decoder.forest(source, stop);
  const Forest& forest = whole ? *whole : search.forest();
  for (Translation& translation : found | std::views::take(request.rescore)) {
    std::vector<std::string> words;
    append_words(translation.text, words);
    Forced exact = force(forest, decoder.models().lms(), request.reranker.get(), words,
                         request.with_derivations, stop)
                       .value();
    translation = std::move(exact.best);
    translation.score = exact.log_sum;
  }
  std::ranges::stable_sort(found, std::greater(), &Translation::score);
  found.resize(std::min(request.count, found.size()));
  return found;
}

}  // namespace

Shortlist shortlist(Decoder::Search& search, const Request& request, const Stop& stop) {
  const size_t count = request.count;
  const size_t words = search.forest().context->source.size();
  const size_t wanted = request.reranker ? std::max(count, candidate_count(words)) : count;
  if (request.mode == Mode::kMaxDerivation) return by_derivations(search, count, wanted);
  if (request.mode == Mode::kMaxTranslation) return by_sums(search, count, wanted, stop);
  return by_consensus(search, request.consensus, count, wanted, stop);
}

Decision decide(const Decoder& decoder, const Source& source, const Request& request,
                const Stop& stop) {
  Decoder::Search search(decoder, source, stop);
  Decision decision;
  decision.translations = request.rescore > 0
                              ? by_exact_sums(decoder, source, search, request, stop)
                              : best_of(search, request, stop);
  if (request.support_scale) {
    std::vector<std::string> words;
    for (const Translation& each : decision.translations) append_words(each.text, words);
    const Hypergraph graph = search.graph();
    decision.support = word_support(Distribution(graph, *request.support_scale), words);
  }
  return decision;
}

}  // namespace jointdec
