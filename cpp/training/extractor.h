// An extractor finds one kind of rule in one sentence pair. Counting, scoring and writing are
// the same for every kind: see table_training.h.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "training/corpus.h"

namespace jointdec {

// Takes one occurrence of a rule, with all but its features filled in.
using RuleSink = std::function<void(const TableRule&)>;

struct Extractor {
  SourceShape shape;
  // Called from several threads at once.
  std::function<void(const SentencePair&, const RuleSink&)> extract;
  // A rule is left out if its count is a smaller part than this of the count of its source side's
  // commonest rule.
  double least_share = 0;
  // Whether to leave out the rules with gaps that were seen only once. They are half of a table.
  bool drops_single_gapped = false;
};

// A source span and a target span that no link leaves.
struct PhrasePair {
  Span source, target;
};

// What every extractor asks of a pair's word alignment.
class PairAlignment {
 public:
  explicit PairAlignment(const SentencePair& pair);

  // The smallest target span that makes a phrase pair with the source span, if any does.
  // A phrase pair holds at least one link.
  std::optional<Span> project(Span source) const { return project(source, of_source_, of_target_); }
  std::optional<Span> project_back(Span target) const {
    return project(target, of_target_, of_source_);
  }
  uint32_t links_in(Span source) const {
    return first_link_[source.end] - first_link_[source.begin];
  }

  // The span, and its widenings by one unaligned word on the left, the right or both.
  std::vector<Span> widen_source(Span span) const { return widen(span, of_source_); }
  std::vector<Span> widen_target(Span span) const { return widen(span, of_target_); }

  // Sets the target side and the alignment of the rule that is `whole` less its `gaps`, which are
  // in source order.
  void fill_target(const PhrasePair& whole, std::span<const PhrasePair> gaps, TableRule& rule);
  // Sets a string source side likewise.
  void fill_source(Span whole, std::span<const PhrasePair> gaps, TableRule& rule) const;

 private:
  // For each word, the span of the words that it is linked to; empty if it is unaligned.
  using Reach = std::vector<Span>;

  static std::optional<Span> project(Span span, const Reach& there, const Reach& back);
  static std::vector<Span> widen(Span span, const Reach& reach);

  const SentencePair& pair_;
  Reach of_source_, of_target_;
  std::vector<uint32_t> first_link_;   // of each source word
  std::vector<uint32_t> target_rank_;  // of each target word, among the current rule's words
};

}  // namespace jointdec
