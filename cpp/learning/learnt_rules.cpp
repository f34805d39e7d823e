#include "learning/learnt_rules.h"

#include <cmath>
#include <ranges>

#include "index/corpus_cursor.h"

namespace jointdec {
namespace {

// Only the latest occurrences of a source side count. That bounds the work, and lets later
// corrections outweigh earlier ones.
constexpr uint64_t kLatestOccurrences = 50;
constexpr size_t kGuideRules = 30;

TableNames with_features(TableNames names) {
  names.features = RuleFeatures::names();
  names.features.add("learnt");
  return names;
}

class LearntCursor final : public CorpusCursor {
 public:
  LearntCursor(const LearntCorpus& corpus, const Stop& stop)
      : CorpusCursor(corpus.guide().extractor(), stop, {}),
        corpus_(corpus),
        guide_(corpus.guide().rules()),
        guide_cursor_(guide_.cursor(stop)) {}

  RuleSource::Groups rules(Node node, size_t) override {
    extract(prefix_at(node), kLatestOccurrences);
    if (rules_.rules().empty()) return {};
    const double weight = corpus_.pair_weight(), trained_side = add_trained_counts();
    for (size_t at = 0; auto& [rule, counts] : rules_.rules()) {
      const Trained trained = trained_[at++];
      counts.lexical = lexical_weights(rule, corpus_);
      counts.target_side = counts.rule;
      features_.fill(rule, counts, rules_.side_count);
      auto set = [&](RuleFeatures::Id id, double value) { rule.features[id].value = value; };
      set(RuleFeatures::kPef, std::log((weight * counts.rule + trained.count) /
                                       (weight * (rules_.side_count + 1) + trained_side)));
      // No count of the target side is at hand, so a new rule goes by its words.
      const double by_words = counts.lexical.source_given_target / prefix_at(node).words;
      set(RuleFeatures::kPfe, trained.count > 0 ? trained.pfe : by_words + std::log(0.5));
      set(RuleFeatures::kRare, 1 / (counts.rule + trained.count));
      set(RuleFeatures::kRareSource, 1 / (rules_.side_count + trained_side));
      rule.features.push_back({static_cast<uint32_t>(rule.features.size()), correction(rule)});
    }
    return {rules_.groups(), false};
  }

 private:
  struct Trained {
    double count = 0, pfe = 0;
  };

  void look_up(Prefix& prefix) override {
    if (prefix.parent->reach != Prefix::kCommon) return;
    if (!symbol::is_word(prefix.symbol)) {
      prefix.reach = Prefix::kCommon;
    } else if (!corpus_.pairs_with(symbol::id(prefix.symbol)).empty()) {
      prefix.reach = Prefix::kListed;
    }
  }
  void list_pairs(const Prefix& prefix, std::vector<uint32_t>& pairs) override {
    const std::span<const uint32_t> listed = corpus_.pairs_with(symbol::id(prefix.symbol));
    pairs.assign(listed.begin(), listed.end());
  }
  const Cell* outline(uint32_t pair) override { return corpus_.outline(pair); }
  void read(uint32_t index, SentencePair& pair) override { corpus_.pairs().read(index, pair); }

  // How firmly the learnt pairs translate the rule's words in a way that the trained model would
  // not. Counts alone cannot bring such a correction through, since the language models and all
  // longer rules stand against it. Words that often have no translation are too often linked by
  // mistake to count.
  float correction(const TableRule& rule) const {
    constexpr double kSurprising = 0.05, kMostNullShare = 0.15;
    const LearntCorpus::Side source = corpus_.source(), target = corpus_.target();
    RuleWords from(rule.source), to(rule.target);
    double sum = 0;
    for (const WordLink& link : rule.alignment) {
      const LearntCorpus::Word f = source.word(from[link.source].id);
      const LearntCorpus::Word e = target.word(to[link.target].id);
      const double seen = source.trained.links(f.guide);
      if (seen <= 0) continue;
      const double known = corpus_.guide().lexicon().links(f.guide, e.guide) / seen;
      const double surprise = std::max(0.0, 1 - known / kSurprising);
      const double trust =
          std::max(0.0, 1 - source.trained.null_links(f.guide) / seen / kMostNullShare);
      const double share = corpus_.lexicon().links(f.own, e.own) / (source.learnt.links(f.own) + 1);
      sum += surprise * trust * share * share;
    }
    return sum;
  }

  // Fills `trained_` for the rules at hand, and returns the guide's count of their source side.
  double add_trained_counts() {
    trained_.assign(rules_.rules().size(), {});
    const Vocabulary& names = guide_.names().features;
    const WordId rare = names.find("rare"), rare_source = names.find("rare_source");
    if (guide_.shape() == SourceShape::kTree || rare_source == Vocabulary::kAbsent) {
      return guess_side_count();
    }
    Node node = guide_cursor_->root();
    for (Symbol each : side_) {
      if (node) node = guide_cursor_->child(node, in_guide(each, corpus_.source()));
    }
    if (node.group_count == 0) return 0;

    auto value = [&](WordId id) -> double {
      const auto found = std::ranges::find(stored_.features, id, &FeatureValue::id);
      return found == stored_.features.end() ? 0 : found->value;
    };
    auto count = [&](WordId inverse) { return value(inverse) > 0 ? 1 / value(inverse) : 0; };
    auto as_trained = [&](Symbol each) { return in_guide(each, corpus_.target()); };
    double side_count = 0;
    for (ByteReader groups = guide_.reader(guide_cursor_->rules(node, kGuideRules).bytes);
         !groups.rest().empty();) {
      ByteReader group = guide_.reader(groups.string());
      for (uint32_t left = guide_.read_group_head(group, stored_); left > 0; --left) {
        guide_.read_rule_without_links(group, stored_);
        side_count = count(rare_source);
        for (size_t at = 0; at < trained_.size(); ++at) {
          if (std::ranges::equal(rules_.rules()[at].rule.target, stored_.target, {}, as_trained)) {
            trained_[at] = {trained_[at].count + count(rare), value(names.find("pfe"))};
          }
        }
      }
    }
    return side_count;
  }

  // For a guide without such counts: that of the rarest word, less for each further word.
  double guess_side_count() const {
    double least = HUGE_VAL, share = 4;
    for (Symbol each : side_ | std::views::filter(symbol::is_word)) {
      const LearntCorpus::Side side = corpus_.source();
      least = std::min(least, side.trained.links(side.word(symbol::id(each)).guide));
      share /= 4;
    }
    return least * share;
  }

  // A word that the guide lacks gets the highest id, which no rule has.
  static Symbol in_guide(Symbol each, const LearntCorpus::Side& side) {
    return symbol::is_word(each) ? symbol::word(side.word(symbol::id(each)).guide) : each;
  }

  const LearntCorpus& corpus_;
  const RuleSource& guide_;
  const std::unique_ptr<Cursor> guide_cursor_;
  const RuleFeatures features_;
  std::vector<Trained> trained_;
  TableRule stored_;
};

}  // namespace

LearntRules::LearntRules(LearntCorpus corpus)
    : RuleSource("the learnt pairs", SourceShape::kString, with_features(corpus.pairs().names())),
      corpus_(std::move(corpus)) {}

std::unique_ptr<RuleSource::Cursor> LearntRules::cursor(const Stop& stop) const {
  return std::make_unique<LearntCursor>(corpus_, stop);
}

std::optional<std::vector<std::string>> LearntRules::translation_of(
    const std::vector<std::string>& words) const {
  std::vector<WordId> ids;
  for (const std::string& word : words) ids.push_back(names().source.find(word));
  if (ids.empty()) return std::nullopt;
  const WordId rarest =
      std::ranges::min(ids, {}, [&](WordId id) { return corpus_.pairs_with(id).size(); });
  SentencePair pair;
  for (uint32_t number : corpus_.pairs_with(rarest) | std::views::reverse) {
    corpus_.pairs().read(number, pair);
    const auto found = std::ranges::search(pair.source, ids);
    if (found.empty()) continue;
    const uint32_t begin = found.begin() - pair.source.begin();
    const auto target = PairAlignment(pair).project({begin, begin + uint32_t(ids.size())});
    if (!target) continue;
    std::vector<std::string> translation;
    for (uint32_t at = target->begin; at < target->end; ++at) {
      translation.emplace_back(names().target[pair.target[at]]);
    }
    return translation;
  }
  return std::nullopt;
}

}  // namespace jointdec
