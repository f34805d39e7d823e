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

void append_words(const std::string& text, std::vector<std::string>& words) {
  std::vector<std::string_view> views;
  split_words(text, views);
  words.insert(words.end(), views.begin(), views.end());
}

std::vector<Translation> by_consensus(Decoder::Search& search, const Request& request,
                                      const Stop& stop) {
  auto list = [&](size_t edges, size_t ends) {
    const Hypergraph pruned = prune_for_consensus(search.graph(), request.consensus.scale, edges);
    return consensus_translations(split_by_ends(pruned, ends, stop), request.consensus,
                                  request.count, request.with_derivations, stop);
  };
  if (search.is_exact()) return list(SIZE_MAX, 0);
  const size_t words = search.forest().context->source.size();
  std::vector<Translation> found = list(kEdgesPerWord * words, kEndsPerNode);
  if (found.size() == request.count) return found;
  // The list came up short. Asking for a plain n-best list of the same length widens the search if
  // it was too narrow, and tells how many translations there are.
  const size_t available = search.best_derivations(request.count, false).size();
  return available > found.size() ? list(SIZE_MAX, kEndsPerNode + available) : found;
}

std::vector<Translation> by_sums(Decoder::Search& search, size_t count, bool with_derivations,
                                 const Stop& stop) {
  SummedTranslations summed = sum_translations(search, count, false, stop);
  if (summed.entries.size() < count && search.widen()) {
    summed = sum_translations(search, count, false, stop);
  }
  TranslationList found;
  for (const SummedTranslations::Entry& entry : summed.entries | std::views::take(count)) {
    found.add(to_translation(summed.graph, entry.derivation, entry.log_sum, with_derivations));
  }
  return found.take();
}

// Forces the best translations one by one, with no beam and over the unpruned forest.
std::vector<Translation> by_exact_sums(const Decoder& decoder, const Source& source,
                                       Decoder::Search& search, const Request& request,
                                       const Stop& stop) {
  std::vector<Translation> found =
      by_sums(search, std::max(request.count, request.rescore), request.with_derivations, stop);
  std::optional<Forest> whole;
  if (search.forest().may_lack_edges) whole = decoder.forest(source, stop);
  const Forest& forest = whole ? *whole : search.forest();
  for (Translation& translation : found | std::views::take(request.rescore)) {
    std::vector<std::string> words;
    append_words(translation.text, words);
    Forced exact =
        force(forest, decoder.models().lms(), words, request.with_derivations, stop).value();
    translation = std::move(exact.best);
    translation.score = exact.log_sum;
  }
  std::ranges::stable_sort(found, std::greater(), &Translation::score);
  found.resize(std::min(request.count, found.size()));
  return found;
}

}  // namespace

Decision decide(const Decoder& decoder, const Source& source, const Request& request,
                const Stop& stop) {
  Decoder::Search search(decoder, source, stop);
  Decision decision;
  if (request.mode == Mode::kConsensus) {
    decision.translations = by_consensus(search, request, stop);
  } else if (request.rescore > 0) {
    decision.translations = by_exact_sums(decoder, source, search, request, stop);
  } else if (request.mode == Mode::kMaxTranslation) {
    decision.translations = by_sums(search, request.count, request.with_derivations, stop);
  } else {
    decision.translations = search.best_derivations(request.count, request.with_derivations);
  }
  if (request.support_scale) {
    std::vector<std::string> words;
    for (const Translation& each : decision.translations) append_words(each.text, words);
    const Hypergraph graph = search.graph();
    decision.support = word_support(Distribution(graph, *request.support_scale), words);
  }
  return decision;
}

}  // namespace jointdec
