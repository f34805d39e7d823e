#include "decoder/max_translation.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "forest/forced_sums.h"
#include "forest/kbest.h"
#include "forest/string_sums.h"

namespace jointdec {
namespace {

using Entry = SummedTranslations::Entry;

// The choice is made among the strings with the best derivations. A long sentence has more strings
// that come close, so it gets more of them. Their number also grows with a pop limit above 100.
size_t proposal_count(size_t words, uint32_t pop_limit) {
  return std::clamp<size_t>(3 * words / 2, 16, 64) * std::clamp<size_t>(pop_limit, 100, 1600) / 100;
}

// These prune the sums. They were chosen on development sets, over words, subwords and characters,
// for the mass that the sums hold. Each node keeps at most this many substrings of each string.
constexpr uint32_t kItemsPerString = 16;
// A summand counts if it lies within a margin of its node's best substring. The margin has a part
// in nats, and a part in LM weights for the error of the words' estimated LM scores.
constexpr double kMarginNats = 3, kMarginLmWeights = 2.5;
// A node that only poor derivations have loses this share of its slack from its margin.
constexpr double kSlackShare = 0.7;

// `spread` is how far the worst proposal lies below the best. Its substrings may lie as far below
// those of the others.
std::vector<double> node_margins(const Decoder::Search& search, double spread) {
  // Losses add up along the sentence, so a longer one must lose less at each node.
  const double words = search.forest().context->source.size();
  const double widest =
      kMarginNats + std::log(words) + kMarginLmWeights * search.beams().lm_weight() + spread;
  std::vector<double> margins;
  for (double slack : search.beams().slacks()) margins.push_back(widest - kSlackShare * slack);
  return margins;
}

// For each word, the mean of the weighted LM scores that it gets where it occurs in the strings.
std::unordered_map<WordId, double> mean_word_scores(const LanguageModels& lms,
                                                    const ForestContext& context,
                                                    std::span<const std::vector<WordId>> strings) {
  struct Word {
    WordId lm_id = LanguageModel::kUnknown;
    double score = 0, count = 0;
  };
  const RunNames& run = *context.run;
  std::unordered_map<WordId, Word> words;
  for (const std::vector<WordId>& string : strings) {
    LmState states[2];
    if (lms.words) lms.words->join({}, nullptr, {.begin = true}, states[0]);
    if (lms.classes) lms.classes->join({}, nullptr, {.begin = true}, states[1]);
    for (WordId id : string) {
      Word& word = words[id];
      if (word.count++ == 0 && lms.words) word.lm_id = lms.words->index(context.target_word(id));
      const Symbol target[] = {symbol::variable(0), symbol::word(word.lm_id)};
      auto append = [&](const LanguageModel& lm, LmState& state) {
        const LmState before = state, *tail = &before;
        return lm.join(target, &tail, {}, state);
      };
      if (lms.words) {
        word.score += run.weight(run.lm) * append(*lms.words, states[0]);
        if (word.lm_id == LanguageModel::kUnknown) word.score += run.weight(run.lm_oov);
      }
      if (lms.classes) word.score += run.weight(run.class_lm) * append(*lms.classes, states[1]);
    }
  }
  std::unordered_map<WordId, double> means;
  for (const auto& [id, word] : words) means[id] = word.score / word.count;
  return means;
}

// The entries come in the order of their derivations' scores, and have no sums yet.
SummedTranslations propose(Hypergraph graph, size_t count, const Stop& stop) {
  SummedTranslations found{std::move(graph), {}};
  KBest kbest(found.graph, KBest::kDistinctStrings);
  ResultSize size("ask for fewer translations");
  while (found.entries.size() < count) {
    const auto entry = kbest.find(found.graph.goal(), found.entries.size(), stop);
    if (!entry) break;
    found.entries.push_back({kbest.derivation(*entry), entry->score, 0, {}});
    size.add(sizeof(EdgeId) * found.entries.back().derivation.size(), 0, 0);
  }
  return found;
}

// An exact search has all derivations, so it can propose the strings with the highest sums.
SummedTranslations propose_exactly(const Hypergraph& graph, size_t count, const Stop& stop) {
  StringSums sums = sum_by_string(graph, 0, stop);
  SummedTranslations found{std::move(sums.graph), {}};
  KBest kbest(found.graph, KBest::kAllDerivations);
  for (const auto [node, log_sum] : sums.translations | std::views::take(count)) {
    const KBest::Entry best = *kbest.find(node, 0, stop);
    found.entries.push_back({kbest.derivation(best), best.score, log_sum, {}});
  }
  return found;
}

// The part of a derivation's score that comes from the language models.
double lm_score(const Hypergraph& graph, const Derivation& derivation) {
  double score = 0;
  for (EdgeId id : derivation) score += graph.edges[id].score - graph.edges[id].rule->score;
  return score;
}

void add_sums(const Decoder::Search& search, ForcedSumOptions options, SummedTranslations& found,
              const Stop& stop) {
  const Hypergraph& graph = found.graph;
  std::vector<std::vector<WordId>> strings;
  for (const auto& entry : found.entries) strings.push_back(target_words(graph, entry.derivation));
  const auto word_scores = mean_word_scores(search.lms(), *graph.context, strings);
  options.word_score = [&](WordId word) { return word_scores.at(word); };
  std::vector<ForcedSum> sums = forced_sums(search.forest(), strings, options, stop);

  const RunNames& run = *graph.context->run;
  for (size_t at = 0; at < sums.size(); ++at) {
    Entry& entry = found.entries[at];
    const double log_sum = sums[at].log_sum + lm_score(graph, entry.derivation);
    // If pruning lost even the derivation that the search found, that derivation counts alone.
    entry.log_sum = std::max(log_sum, entry.derivation_score);
    if (!options.with_features) continue;
    entry.expected_features = feature_values(graph, entry.derivation);
    if (log_sum < entry.derivation_score) continue;
    for (uint32_t id = 0; id < run.features.size(); ++id) {
      const bool is_of_string =
          id == run.words || id == run.lm || id == run.class_lm || id == run.lm_oov;
      if (!is_of_string) entry.expected_features[id] = sums[at].features[id];
    }
  }
}

}  // namespace

SummedTranslations sum_translations(Decoder::Search& search, size_t count, bool with_features,
                                    const Stop& stop) {
  if (search.is_exact()) {
    SummedTranslations found = propose_exactly(search.graph(), count, stop);
    if (with_features) add_sums(search, {.with_features = true}, found, stop);
    return found;
  }
  const size_t proposals =
      proposal_count(search.forest().context->source.size(), search.pop_limit());
  SummedTranslations found = propose(search.graph(), std::max(count, proposals), stop);
  ForcedSumOptions options{.with_features = with_features};
  if (!is_small(search.forest())) {
    options.items = kItemsPerString;
    options.margins = node_margins(
        search, found.entries.front().derivation_score - found.entries.back().derivation_score);
  }
  add_sums(search, std::move(options), found, stop);

  const Derivation chosen =
      std::ranges::max(found.entries | std::views::take(proposals), {}, &Entry::log_sum).derivation;
  std::ranges::stable_sort(found.entries, std::greater(), &Entry::log_sum);
  found.choice =
      std::ranges::find(found.entries, chosen, &Entry::derivation) - found.entries.begin();
  return found;
}

}  // namespace jointdec
