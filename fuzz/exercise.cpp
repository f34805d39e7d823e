#include "exercise.h"

#include <cmath>

#include "decoder/decision.h"
#include "decoder/forced.h"
#include "forest/intersection.h"
#include "forest/kbest.h"
#include "forest/packed_hypergraph.h"
#include "forest/pruning.h"
#include "grammar/reordering_format.h"

namespace jointdec {
namespace {

constexpr size_t kSentenceRules = 3, kSentenceSymbols = 16;

// Bigrams with arbitrary scores. KenLM would double the build, and is not under test.
class ToyLanguageModel final : public LanguageModel {
 public:
  unsigned order() const override { return 2; }
  WordId index(std::string_view word) const override { return word.size() % 7; }
  WordId begin_sentence() const override { return 7; }
  WordId end_sentence() const override { return 8; }
  Gain gain(WordId, WordId second, WordId word) const override {
    return {(second + word) % 3 * 0.5f, second % 2 == 0, word % 2 == 0};
  }
  float estimate(std::span<const Symbol> target, float) const override {
    return -1.0f * target.size();
  }
  float join(std::span<const Symbol> target, const LmState* const* tails, Boundaries,
             LmState& joined) const override {
    joined = {};
    joined.right.length = 1;
    WordId& last = joined.right.words[0] = kUnknown;
    float score = 0;
    for (Symbol part : target) {
      const WordId id = symbol::id(part);
      const WordId next = symbol::is_word(part) ? id : tails[id]->right.words[0];
      score -= (std::exchange(last, next) + next) % 3;
    }
    return score;
  }
};

// The source side as part of a bracketed tree, with a word in each gap.
std::string spell(const TableRule& rule, const Vocabulary& names) {
  std::string text;
  size_t depth = 0;
  for (Symbol part : rule.source) {
    if (part == symbol::kGap) text += " (N dog)";
    if (part == symbol::kClose && depth > 0) text += ')', --depth;
    if (symbol::type(part) == symbol::kMark) continue;
    const std::string name = escape_brackets(names[symbol::id(part)]);
    if (symbol::is_word(part)) text += ' ' + name;
    if (symbol::type(part) == symbol::kVariable) text += " (" + name + " dog)";
    if (symbol::type(part) == symbol::kOpen) text += " (" + name, ++depth;
  }
  return text.append(depth, ')');
}

// A damaged table gives what it can, since decoding may get past a part that it does not need.
Source source_for(const Table& table) {
  std::string parts;
  Tree tree = parse_tree("(S (NP (D the) (N dog)) (V runs))");
  try {
    size_t rules = 0, symbols = 0;
    table.for_each_rule([&](const TableRule& rule) {
      if (rules == kSentenceRules || symbols + rule.source.size() > kSentenceSymbols) return;
      ++rules, symbols += rule.source.size();
      parts += spell(rule, table.names().source);
    });
  } catch (const Error&) {
  }
  try {
    tree = parse_tree("(T " + format_tree(tree) + parts + ')');
  } catch (const Error&) {
  }
  return {tree.words(), tree};
}

bool is_reordering(const Table& table) {
  const Vocabulary& features = table.names().features;
  auto is_known = [&](std::string_view name) {
    using namespace reordering_format;
    return name == kWidthsFeature || std::ranges::count(kWordFeatures, name) > 0;
  };
  return std::ranges::all_of(std::views::iota(0u, features.size()),
                             [&](WordId id) { return is_known(features[id]); });
}

std::vector<std::string> words_of(const Hypergraph& graph, const Derivation& derivation) {
  std::vector<std::string> words;
  for (WordId id : target_words(graph, derivation)) {
    words.emplace_back(graph.context->target_word(id));
  }
  return words;
}

}  // namespace

void decode_with(const std::shared_ptr<const Table>& table, const Kind& kind, size_t choices) {
  auto choose = [&](uint32_t count) -> uint32_t {
    return std::exchange(choices, choices / count) % count;
  };
  const bool reads_tree = kind.shape == SourceShape::kTree;
  const ModelSpec spec{"m", std::string(kind.name), table, reads_tree ? 0u : 4u,
                       !kind.has_tails && is_reordering(*table) ? table : nullptr};
  const double weight = choose(4) > 0 ? 1 : -1e20;
  Weights weights{{"lm", 0.5}, {"m.unknown", -5}, {"m.reordering", weight}};
  for (WordId id = 0; id < table->names().features.size(); ++id) {
    weights["m." + std::string(table->names().features[id])] = weight;
  }
  const auto lm = choose(4) > 0 ? std::make_shared<ToyLanguageModel>() : nullptr;
  const ModelSet::Options options{Sharing::kEdge, Binarize::kNone, choose(3)};
  const Decoder decoder(
      std::make_shared<ModelSet>(std::vector{spec}, LanguageModels{lm}, weights, options), 4);

  Source source = source_for(*table);
  if (choose(8) == 0) source.tree = {};  // a failed parse
  const Request request{static_cast<Mode>(choose(3)), 2, true, 0, 1.0, {1, {}}, nullptr};
  const Decision decision = decide(decoder, source, request, Stop());
  expect(!decision.translations.empty(), "a sentence has a translation");
  expect(std::isfinite(decision.translations[0].score), "its score is a number");
}

void run_algorithms(const Hypergraph& graph) {
  const Stop stop;
  if (!graph.context->tree.empty()) format_tree(graph.context->tree);
  std::vector<std::string> words;
  for (KBest::Filter filter : {KBest::kAllDerivations, KBest::kDistinctStrings}) {
    KBest kbest(graph, filter);
    for (size_t rank = 0; rank < 3; ++rank) {
      const auto entry = kbest.find(graph.goal(), rank, stop);
      if (!entry) break;
      to_translation(graph, kbest.derivation(*entry), entry->score, true);
      words = words_of(graph, kbest.derivation(*entry));
    }
  }
  if (words.size() <= limits::kTranslationWords) intersect(graph, words, stop);

  for (double scale : {0.0, 1.0, 1e20}) {
    const Distribution distribution(graph, scale);
    expect(std::isfinite(distribution.inside().back()), "the total is a number");
    distribution.outside();
    distribution.entropy();
    distribution.expected_features(stop);
    std::mt19937_64 random;
    target_text(graph, distribution.sample(random));
    word_support(distribution, words);
    const Hypergraph pruned = prune_by_posterior(distribution, 0.01, 3);
    expect(!pruned.edges.empty(), "pruning keeps a derivation");
  }
  pack_by_string(graph, 2, stop);
  const Hypergraph split = split_by_ends(graph, 2, stop);
  const EdgeNgrams ngrams(split, stop);
  ngram_posteriors(Distribution(split, 1), ngrams, stop);
  for (const EdgeNgrams::Ngram& ngram : ngrams.all()) {
    for (WordId id : std::span(ngram.words).first(ngram.size)) graph.context->target_word(id);
  }
}

}  // namespace jointdec
