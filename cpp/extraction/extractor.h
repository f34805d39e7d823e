// An extractor finds one kind of rule in one sentence pair. Counting and scoring are the same for
// every kind. A stored index calls its extractor whenever it is read, so a change to what one
// extracts needs a new name in make_extractor.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "extraction/corpus.h"
#include "extraction/fragments.h"

namespace jointdec {

// Takes one occurrence of a rule, with all but its features filled in.
using RuleSink = std::function<void(const TableRule&)>;

// Where a source side and its tails lie in a pair: among the source words, or for a tree fragment,
// among the symbols of the source tree.
struct Placement {
  Span whole;
  std::span<const Span> tails;
};

// Bounds that all of an extractor's source sides keep, so that a search for them can stop early.
struct SideLimits {
  uint32_t symbols = 0, phrase = 0;  // of a side with gaps, and of one without
  uint32_t gaps = 0, span = UINT32_MAX;
  uint32_t touching_gaps = 0;  // that directly follow another
  FragmentLimits fragments = {};
};

class PairAlignment;

struct Extractor {
  SourceShape shape;
  SideLimits limits;
  // Gives all the pair's rules. These functions are called from several threads at once.
  std::function<void(const SentencePair&, const RuleSink&)> extract;
  // Gives those of them that have this placement. It must keep to `limits`, and a fragment's
  // variables must be frontier nodes.
  std::function<void(const SentencePair&, PairAlignment&, const Placement&, TableRule& scratch,
                     const RuleSink&)>
      extract_at;
  // The source spans that may be gaps, if the rules have any.
  std::function<std::vector<Span>(const SentencePair&, const PairAlignment&)> gap_spans = {};
  bool has_labels = false;
  // A rule is left out if its count is a smaller part than this of the count of its source side's
  // commonest rule.
  double least_share = 0;

  // The arguments of make_extractor.
  std::string name = {};
  uint32_t max_span = 0;
};

// An extractor of rules without gaps, which tries every source span up to a width.
Extractor gapless_extractor(uint32_t max_width, decltype(Extractor::extract_at) extract_at);

// `name` is a kind of model, or "monotone". Throws Error for any other.
Extractor make_extractor(const std::string& name, uint32_t max_span);

// A source span and a target span that no link leaves.
struct PhrasePair {
  Span source, target;
};

// What every extractor asks of a pair's word alignment.
class PairAlignment {
 public:
  explicit PairAlignment(const SentencePair& pair) : pair_(pair) { update(); }
  // To be called when another pair has been read into the same object.
  void update();

  // The smallest target span that makes a phrase pair with the source span, if any does.
  // A phrase pair holds at least one link.
  std::optional<Span> project(Span source) const { return project(source, of_source_, of_target_); }
  std::optional<Span> project_back(Span target) const {
    return project(target, of_target_, of_source_);
  }
  uint32_t links_in(Span source) const {
    return first_link_[source.end] - first_link_[source.begin];
  }

  struct Widenings {
    std::array<Span, 4> spans;
    size_t size;
    const Span* begin() const { return spans.data(); }
    const Span* end() const { return spans.data() + size; }
  };
  // The span, and its widenings by one unaligned word on the left, the right or both.
  Widenings widen_source(Span span) const { return widen(span, of_source_); }
  Widenings widen_target(Span span) const { return widen(span, of_target_); }

  // Sets the target side and the alignment of the rule that is `whole` less its `gaps`, which are
  // in source order.
  void fill_target(const PhrasePair& whole, std::span<const PhrasePair> gaps, TableRule& rule);
  // Sets a string source side likewise.
  void fill_source(Span whole, std::span<const PhrasePair> gaps, TableRule& rule) const;

 private:
  // For each word, the span of the words that it is linked to; empty if it is unaligned.
  using Reach = std::vector<Span>;

  static std::optional<Span> project(Span span, const Reach& there, const Reach& back);
  static Widenings widen(Span span, const Reach& reach);

  const SentencePair& pair_;
  Reach of_source_, of_target_;
  std::vector<uint32_t> first_link_;   // of each source word
  std::vector<uint32_t> target_rank_;  // of each target word, among the current rule's words
};

}  // namespace jointdec
