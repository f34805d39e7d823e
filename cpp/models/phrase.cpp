// Phrase pairs, and the straight and inverted joins of a bracketing grammar (Wu 1996).
#include "models/phrase.h"

namespace jointdec {
namespace {

// A join may not have a join of the same direction as its right tail. Each reordering then has
// exactly one bracketing (Wu 1997).
constexpr Label kStraightTails[] = {kNoLabel, all_but(kStraightJoin)};
constexpr Label kInvertedTails[] = {kNoLabel, all_but(kInvertedJoin)};
constexpr std::string_view kStraightText = "[X] ||| [X,1] [X,2] ||| [X,1] [X,2]";
constexpr std::string_view kInvertedText = "[X] ||| [X,1] [X,2] ||| [X,2] [X,1]";

}  // namespace

class PhraseModel::JoinMatcher final : public Matcher {
 public:
  JoinMatcher(const PhraseModel& model, Sentence& sentence, Chart& chart)
      : model_(model), pairs_(model.StringModel::start(sentence, chart)), chart_(chart) {}

  void match_span(Span span) override {
    if (span.width() > model_.max_span) return;
    pairs_->match_span(span);
    if (span.width() > model_.conventions.max_join.value_or(model_.max_span)) return;
    for (uint32_t split = span.begin + 1; split < span.end; ++split) {
      const Span left{span.begin, split}, right{split, span.end};
      const Rule &straight = *model_.straight_rule_, &inverted = *model_.inverted_rule_;
      const RuleGroup joins[] = {
          {&straight, 1, kStraightJoin, kStraightTails, straight.estimate()},
          {&inverted, 1, kInvertedJoin, kInvertedTails, inverted.estimate()}};
      Chart::Site* const tails[] = {&chart_.gap(left), &chart_.gap(right)};
      chart_.add_edges(joins, tails);
    }
  }

 private:
  const PhraseModel& model_;
  std::unique_ptr<Matcher> pairs_;
  Chart& chart_;
};

PhraseModel::PhraseModel(const ModelSpec& spec, int index, uint32_t table_limit, RuleScorer& scorer)
    : StringModel(spec, index, table_limit, scorer),
      straight_(scorer.add_origin(RuleKind::kJoin, index, {spec.name + ".straight"})),
      inverted_(scorer.add_origin(RuleKind::kJoin, index, {spec.name + ".inverted"})) {
  constexpr Symbol left = symbol::variable(0), right = symbol::variable(1);
  const Symbol in_order[] = {left, right, left, right}, swapped[] = {right, left, right, left};
  straight_rule_ = &scorer.make_rule(straight_, in_order, kStraightText, arena_);
  inverted_rule_ = &scorer.make_rule(inverted_, swapped, kInvertedText, arena_);
}

std::unique_ptr<Matcher> PhraseModel::start(Sentence& sentence, Chart& chart) const {
  return std::make_unique<JoinMatcher>(*this, sentence, chart);
}

}  // namespace jointdec
