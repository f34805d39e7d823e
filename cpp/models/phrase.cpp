// Phrase pairs, and the straight and inverted joins of a bracketing grammar (Wu 1996).
#include "models/model.h"

namespace jointdec {
namespace {

// With no join of its own direction on the right, each order has one bracketing (Wu 1997).
constexpr Label kStraightTails[] = {kNoLabel, all_but(kStraightJoin)};
constexpr Label kInvertedTails[] = {kNoLabel, all_but(kInvertedJoin)};

class PhraseMatcher final : public Matcher {
 public:
  PhraseMatcher(std::unique_ptr<Matcher> pairs, std::span<const RuleGroup> joins, uint32_t max_span,
                Chart& chart)
      : pairs_(std::move(pairs)), joins_(joins), max_span_(max_span), chart_(chart) {}

  void match_span(Span span) override {
    if (span.width() > max_span_) return;
    pairs_->match_span(span);
    for (uint32_t split = span.begin + 1; split < span.end; ++split) {
      Chart::Site* const tails[] = {&chart_.gap({span.begin, split}),
                                    &chart_.gap({split, span.end})};
      chart_.add_edges(joins_, tails);
    }
  }

 private:
  std::unique_ptr<Matcher> pairs_;
  std::span<const RuleGroup> joins_;
  uint32_t max_span_;
  Chart& chart_;
};

}  // namespace

PhraseModel::PhraseModel(const ModelSpec& spec, int index, uint32_t table_limit, RuleScorer& scorer)
    : StringModel(spec, index, table_limit, scorer),
      straight_(scorer.add_origin(RuleKind::kJoin, index, {spec.name + ".straight"})),
      inverted_(scorer.add_origin(RuleKind::kJoin, index, {spec.name + ".inverted"})) {
  constexpr Symbol left = symbol::variable(0), right = symbol::variable(1);
  const Symbol in_order[] = {left, right, left, right}, swapped[] = {right, left, right, left};
  const Rule& straight =
      scorer.make_rule(straight_, in_order, "[X] ||| [X,1] [X,2] ||| [X,1] [X,2]", arena_);
  const Rule& inverted =
      scorer.make_rule(inverted_, swapped, "[X] ||| [X,1] [X,2] ||| [X,2] [X,1]", arena_);
  joins_[0] = {&straight, 1, kStraightJoin, kStraightTails, straight.estimate()};
  joins_[1] = {&inverted, 1, kInvertedJoin, kInvertedTails, inverted.estimate()};
}

std::unique_ptr<Matcher> PhraseModel::start(Sentence& sentence, Chart& chart) const {
  return std::make_unique<PhraseMatcher>(StringModel::start(sentence, chart), joins_, max_span,
                                         chart);
}

}  // namespace jointdec
