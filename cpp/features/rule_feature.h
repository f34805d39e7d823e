// The seam for features that score a rule at its place in the sentence. They need no state in the
// search, so they are added to the forest before it, and steer it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "forest/context.h"
#include "forest/rule.h"

namespace jointdec {

// The rules of one source side, at one place.
struct Match {
  Span span;
  std::span<const Span> gaps;  // in source order
  std::span<const Rule> rules;
};

// Threads share a feature, and each sentence gets a Scorer of its own.
class RuleFeature {
 public:
  class Scorer {
   public:
    virtual ~Scorer() = default;
    // `values` has a row for each rule, with a zero for each of the feature's names().
    virtual void score(const Match& match, std::span<float> values) = 0;
  };

  virtual ~RuleFeature() = default;
  virtual std::vector<std::string> names() const = 0;
  virtual bool scores(RuleKind kind) const = 0;
  // If not, a rule is scored only once in a sentence, however often it matches.
  virtual bool depends_on_place() const { return true; }
  virtual std::unique_ptr<Scorer> start(const ForestContext& sentence) const = 0;
};

// The positions of the words that a rule translates itself: those of its span outside its gaps.
inline void find_own_positions(Span span, std::span<const Span> gaps,
                               std::vector<uint32_t>& positions) {
  positions.clear();
  uint32_t at = span.begin;
  for (Span gap : gaps) {
    while (at < gap.begin) positions.push_back(at++);
    at = gap.end;
  }
  while (at < span.end) positions.push_back(at++);
}

}  // namespace jointdec
