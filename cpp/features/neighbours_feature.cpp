// Rewards the n-grams that stand in the translations of similar training sentences (after Zhang,
// Utiyama, Sumita, Neubig and Nakamura 2018). Rules and language models count all sentences alike,
// and so know nothing of a sentence's topic or of a passage that the corpus nearly has.
#include "base/tokens.h"
#include "features/key.h"
#include "features/kinds.h"
#include "features/pair_index.h"

namespace jointdec {
namespace {

constexpr size_t kNeighbours = 20, kOrder = 4;

std::vector<std::string> names_by_order(const std::string& prefix) {
  std::vector<std::string> names;
  for (size_t order = 1; order <= kOrder; ++order) names.push_back(prefix + std::to_string(order));
  return names;
}

// An n-gram is worth the similarity of the nearest neighbour whose target has it.
class Ngrams final : public RuleFeature::Scorer, public TranslationFeature::Scorer {
 public:
  Ngrams(const PairIndex& pairs, const ForestContext& sentence) {
    std::vector<std::string_view> words;
    for (const auto [target, similarity] : pairs.nearest(sentence.source, kNeighbours)) {
      split_words(target, words);
      std::vector<WordId> ids;
      for (std::string_view word : words) ids.push_back(sentence.find_target_word(word));
      for (size_t first = 0; first < ids.size(); ++first) {
        Key key = 0;
        for (size_t at = first; at < std::min(first + kOrder, ids.size()); ++at) {
          neighbours_.insert(key = extend(key, ids[at]), similarities_.size());
        }
      }
      similarities_.push_back(similarity);
    }
  }

  // Only the n-grams inside a rule count, which is enough to steer the search towards them.
  void score(const Match& match, std::span<float> values) override {
    for (const Rule& rule : match.rules) {
      add_ngrams(rule.target(), values);
      values = values.subspan(kOrder);
    }
  }

  void score(const Candidate& candidate, FeatureValues& values) override {
    std::vector<Symbol> symbols;
    for (WordId word : candidate.words) symbols.push_back(symbol::word(word));
    float sums[kOrder] = {};
    add_ngrams(symbols, sums);
    for (size_t order = 0; order < kOrder; ++order) values.add(order, sums[order]);
  }

 private:
  void add_ngrams(std::span<const Symbol> target, std::span<float> sums) const {
    for (size_t first = 0; first < target.size(); ++first) {
      Key key = 0;
      for (size_t at = first; at < std::min(first + kOrder, target.size()); ++at) {
        if (!symbol::is_word(target[at])) break;
        const uint32_t neighbour = neighbours_.find(key = extend(key, symbol::id(target[at])));
        if (neighbour == HashIndex::kAbsent) break;
        sums[at - first] += similarities_[neighbour];
      }
    }
  }

  HashIndex neighbours_;  // by n-gram
  std::vector<float> similarities_;
};

class InRules final : public RuleFeature {
 public:
  explicit InRules(std::shared_ptr<const PairIndex> pairs) : pairs_(std::move(pairs)) {}

  std::vector<std::string> names() const override { return names_by_order("rules_"); }
  bool scores(RuleKind kind) const override { return kind == RuleKind::kTable; }
  bool depends_on_place() const override { return false; }
  std::unique_ptr<Scorer> start(const ForestContext& sentence) const override {
    return std::make_unique<Ngrams>(*pairs_, sentence);
  }

 private:
  std::shared_ptr<const PairIndex> pairs_;
};

class InTranslations final : public TranslationFeature {
 public:
  explicit InTranslations(std::shared_ptr<const PairIndex> pairs) : pairs_(std::move(pairs)) {}

  std::vector<std::string> names() const override { return names_by_order("whole_"); }
  std::unique_ptr<Scorer> start(const ForestContext& sentence) const override {
    return std::make_unique<Ngrams>(*pairs_, sentence);
  }

 private:
  std::shared_ptr<const PairIndex> pairs_;
};

}  // namespace

Feature neighbours_feature(std::string_view stored, const std::string&) {
  const auto pairs = std::make_shared<const PairIndex>(stored);
  return {std::make_shared<InRules>(pairs), std::make_shared<InTranslations>(pairs)};
}

}  // namespace jointdec
