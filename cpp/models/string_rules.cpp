// Matches rules of words and gaps on spans (Chiang 2007), by walking the table's trie.
#include "base/error.h"
#include "base/limits.h"
#include "models/model.h"

namespace jointdec {
namespace {

template <bool kLabelled>
class StringMatcher final : public Matcher {
 public:
  StringMatcher(const Model& model, const Grammar& grammar, bool has_gaps, Sentence& sentence,
                Chart& chart)
      : model_(model),
        grammar_(grammar),
        has_gaps_(has_gaps),
        cursor_(grammar.table().cursor(sentence.stop)),
        sentence_(sentence),
        chart_(chart),
        leading_gap_(after_gap(cursor_->root())),
        max_gap_(model.conventions.max_gap.value_or(model.max_span)) {
    for (const std::string& word : sentence.words()) {
      words_.push_back(symbol::word(grammar.source_id(word)));
      const RuleSource::Node node = cursor_->child(cursor_->root(), words_.back());
      if (node.group_count > 0 && sentence.rules(grammar, *cursor_, node, 0).rule_count > 0) {
        chart.note_rule_for_word(words_.size() - 1);
      }
    }
  }

  void match_span(Span span) override {
    if (span.width() > model_.max_span) return;
    const Span shorter{span.begin, span.end - 1};
    if (span.width() == 1) {
      gaps_.clear();
      before_gap_.clear();
      before_word_.assign(1, {cursor_->root(), kNoGap, span.begin});
      if (&grammar_ == &model_.grammar) add_copy(span.begin);
    } else if (leading_gap_ && can_be_gap(shorter)) {
      keep({leading_gap_, add_gap(shorter, kNoGap), shorter.end});
    }

    const size_t waiting = before_gap_.size();
    previous_.swap(before_word_);
    before_word_.clear();
    for (const Prefix& prefix : previous_) {
      if (const RuleSource::Node next = cursor_->child(prefix.node, words_[span.end - 1])) {
        reach({next, prefix.last_gap, span.end});
      }
    }
    for (size_t i = 0; i < waiting; ++i) {
      const Prefix prefix = before_gap_[i];
      const Span gap{prefix.end, span.end};
      if (can_be_gap(gap)) reach({prefix.node, add_gap(gap, prefix.last_gap), span.end});
    }
    // Each match's rules lie somewhere else in memory, so all are asked for before any is used.
    for (const Prefix& prefix : reached_) keep(prefix);
    std::erase_if(reached_, [](const Prefix& prefix) { return prefix.node.group_count == 0; });
    for (const Prefix& prefix : reached_) sentence_.prefetch_rules(cursor_->key(prefix.node));
    for (const Prefix& prefix : reached_) add_edge(prefix);
    reached_.clear();
  }

 private:
  static constexpr uint32_t kNoGap = UINT32_MAX;

  // The first symbols of some source sides, matched from the current start up to `end`.
  struct Prefix {
    RuleSource::Node node;
    uint32_t last_gap, end;
  };
  struct Gap {
    Span span;
    uint32_t previous, count;  // The count includes the gaps before it.
  };

  RuleSource::Node after_gap(RuleSource::Node node) {
    return has_gaps_ ? cursor_->child(node, symbol::kGap) : RuleSource::Node();
  }

  bool can_be_gap(Span span) { return span.width() <= max_gap_ && chart_.covers(span); }

  uint32_t add_gap(Span span, uint32_t previous) {
    if (gaps_.size() > limits::kHypotheses) {
      throw LimitError(
          concat("rules start to match in more ways than the limit of ", limits::kHypotheses),
          "lower the model's max_span");
    }
    gaps_.push_back({span, previous, previous == kNoGap ? 1 : gaps_[previous].count + 1});
    return gaps_.size() - 1;
  }

  void reach(const Prefix& prefix) {
    reached_.push_back(prefix);
    if (prefix.node.group_count > 0) sentence_.prefetch_bucket(cursor_->key(prefix.node));
  }

  void add_edge(const Prefix& prefix) {
    const size_t arity = prefix.last_gap == kNoGap ? 0 : gaps_[prefix.last_gap].count;
    const RuleCache::Entry& found = sentence_.rules(grammar_, *cursor_, prefix.node, arity);
    if (found.rule_count == 0) return;
    tails_.clear();
    for (uint32_t gap = prefix.last_gap; gap != kNoGap; gap = gaps_[gap].previous) {
      Chart::Site& site = chart_.gap(gaps_[gap].span);
      if constexpr (kLabelled) {
        tails_.push_back(&site);
      } else {
        tails_.push_back(chart_.node(site));
      }
    }
    std::ranges::reverse(tails_);
    if constexpr (kLabelled) {
      chart_.add_edges(found.groups(), tails_);
    } else {
      chart_.add_edge(found.rules(), tails_);
    }
  }

  void keep(const Prefix& prefix) {
    if (prefix.node.child_count == 0) return;
    before_word_.push_back(prefix);
    if (const RuleSource::Node next = after_gap(prefix.node)) {
      before_gap_.push_back({next, prefix.last_gap, prefix.end});
    }
  }

  void add_copy(uint32_t position) {
    const bool copy_matched = model_.conventions.copy_matched.value_or(true);
    if (!copy_matched && chart_.has_rule_for_word(position)) return;
    const uint32_t kept = sentence_.kept_width(position);
    if (kept > 0 && kept <= model_.max_span) return;  // A wider word gets no edge that copies it.
    const Symbol copy = symbol::word(position);
    const std::string& word = sentence_.words()[position];
    const std::span<const Rule> rule = sentence_.make_rule(
        model_.unknown, {&copy, 1},
        "[X] ||| " + word + " ||| " + (sentence_.is_piece(position) ? "" : word));
    if (model_.copy_label == kNoLabel || !chart_.is_strict()) return chart_.add_edge(rule, {});
    // The chart keeps a pointer to the group until the span is finished.
    labelled_copy_ = {rule.data(), 1, model_.copy_label, nullptr, rule[0].estimate()};
    chart_.add_edges({&labelled_copy_, 1}, {});
  }

  const Model& model_;
  const Grammar& grammar_;
  const bool has_gaps_;
  const std::unique_ptr<RuleSource::Cursor> cursor_;
  Sentence& sentence_;
  Chart& chart_;
  const RuleSource::Node leading_gap_;
  const uint32_t max_gap_;
  RuleGroup labelled_copy_{};
  std::vector<Symbol> words_;
  std::vector<Prefix> previous_, before_word_, reached_;
  std::vector<Prefix> before_gap_;  // with the node that follows the gap
  std::vector<Gap> gaps_;
  std::vector<std::conditional_t<kLabelled, Chart::Site*, NodeId>> tails_;
};

}  // namespace

std::unique_ptr<Matcher> StringModel::start(Sentence& sentence, Chart& chart) const {
  if (grammar.has_labels())
    return std::make_unique<StringMatcher<true>>(*this, grammar, true, sentence, chart);
  return std::make_unique<StringMatcher<false>>(*this, grammar, true, sentence, chart);
}

std::unique_ptr<Matcher> StringModel::start_learnt(Sentence& sentence, Chart& chart) const {
  const bool has_gaps = kind.has_tails && !kind.has_labels;
  return std::make_unique<StringMatcher<false>>(*this, *learnt, has_gaps, sentence, chart);
}

}  // namespace jointdec
