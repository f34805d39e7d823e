// Phrase pairs, and the straight and inverted joins of a bracketing grammar (Wu 1996).
#include "models/phrase.h"

#include "models/reordering.h"

namespace jointdec {
namespace {

// A join may not have a join of the same direction as its right tail. Each reordering then has
// exactly one bracketing (Wu 1997).
constexpr Label kStraightTails[] = {kNoLabel, all_but(kStraightJoin)};
constexpr Label kInvertedTails[] = {kNoLabel, all_but(kInvertedJoin)};
constexpr std::string_view kStraightText = "[X] ||| [X,1] [X,2] ||| [X,1] [X,2]";
constexpr std::string_view kInvertedText = "[X] ||| [X,1] [X,2] ||| [X,2] [X,1]";

}  // namespace

// Under a reordering model each inverted join is a rule of its own, whose record is its log odds.
class PhraseModel::ScoredJoins final : public BuiltInOrigin {
 public:
  ScoredJoins(const BuiltInOrigin& plain, const ModelSpec& spec, RuleScorer& scorer)
      : BuiltInOrigin(plain),
        reordering(spec.reordering, spec.max_span),
        feature_(scorer.add_feature(spec.name + ".reordering")),
        weight_(scorer.names()->weights[feature_]) {}

  const Rule& make_rule(const Rule& plain, float log_odds, Arena& arena) const {
    const float& kept = allocate<float>(arena, 1)[0] = log_odds;
    Rule& rule = allocate<Rule>(arena, 1)[0] = plain;
    rule.score += weight_ * log_odds;
    rule.origin = this;
    rule.record = {reinterpret_cast<const char*>(&kept), sizeof kept};
    return rule;
  }

  void append_features(const Rule& rule, std::vector<FeatureValue>& features) const override {
    BuiltInOrigin::append_features(rule, features);
    features.push_back({feature_, load_fixed<float>(rule.record.data())});
  }
  RuleDetails details(const Rule&) const override { return {std::string(kInvertedText), {}}; }

  const Reordering reordering;

 private:
  uint32_t feature_;
  double weight_;
};

class PhraseModel::JoinMatcher final : public Matcher {
 public:
  JoinMatcher(const PhraseModel& model, Sentence& sentence, Chart& chart)
      : model_(model),
        pairs_(model.StringModel::start(sentence, chart)),
        sentence_(sentence),
        chart_(chart) {
    if (model.scored_) words_ = model.scored_->reordering.look_up(sentence.words());
  }

  void match_span(Span span) override {
    if (span.width() > model_.max_span) return;
    pairs_->match_span(span);
    if (span.width() > model_.conventions.max_join.value_or(model_.max_span)) return;
    for (uint32_t split = span.begin + 1; split < span.end; ++split) {
      const Span left{span.begin, split}, right{split, span.end};
      const Rule &straight = *model_.straight_rule_, &inverted = inverted_rule(left, right);
      const RuleGroup joins[] = {
          {&straight, 1, kStraightJoin, kStraightTails, straight.estimate()},
          {&inverted, 1, kInvertedJoin, kInvertedTails, inverted.estimate()}};
      Chart::Site* const tails[] = {&chart_.gap(left), &chart_.gap(right)};
      chart_.add_edges(joins, tails);
    }
  }

 private:
  const Rule& inverted_rule(Span left, Span right) {
    if (!model_.scored_) return *model_.inverted_rule_;
    const float log_odds = model_.scored_->reordering.log_odds(words_, left, right);
    return model_.scored_->make_rule(*model_.inverted_rule_, log_odds, sentence_.arena());
  }

  const PhraseModel& model_;
  std::unique_ptr<Matcher> pairs_;
  Sentence& sentence_;
  Chart& chart_;
  std::vector<Reordering::WordValues> words_;
};

PhraseModel::PhraseModel(const ModelSpec& spec, int index, uint32_t table_limit, RuleScorer& scorer)
    : StringModel(spec, index, table_limit, scorer),
      straight_(scorer.add_origin(RuleKind::kJoin, index, {spec.name + ".straight"})),
      inverted_(scorer.add_origin(RuleKind::kJoin, index, {spec.name + ".inverted"})) {
  constexpr Symbol left = symbol::variable(0), right = symbol::variable(1);
  const Symbol in_order[] = {left, right, left, right}, swapped[] = {right, left, right, left};
  straight_rule_ = &scorer.make_rule(straight_, in_order, kStraightText, arena_);
  inverted_rule_ = &scorer.make_rule(inverted_, swapped, kInvertedText, arena_);
  if (spec.reordering) scored_ = std::make_unique<ScoredJoins>(inverted_, spec, scorer);
}

PhraseModel::~PhraseModel() = default;

std::unique_ptr<Matcher> PhraseModel::start(Sentence& sentence, Chart& chart) const {
  return std::make_unique<JoinMatcher>(*this, sentence, chart);
}

}  // namespace jointdec
