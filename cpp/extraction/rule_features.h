// The features of a trained rule. docs/training.md defines them for users.
#pragma once

#include <array>
#include <cstdint>

#include "extraction/lexicon.h"
#include "grammar/table_rule.h"

namespace jointdec {

// How many distinct rules were seen once, twice, three times and four times.
using CountsOfCounts = std::array<uint64_t, 4>;

// What the corpus says of a rule, apart from the count of its source side.
struct RuleCounts {
  uint64_t rule, target_side;
  LexicalWeights lexical;
};

class RuleFeatures {
 public:
  enum Id : uint32_t { kPef, kPfe, kLexef, kLexfe, kRare, kRareSource };
  // The features' names, by their ids.
  static Vocabulary names();

  explicit RuleFeatures(const CountsOfCounts& seen = {});

  void fill(TableRule& rule, const RuleCounts& counts, uint64_t source_side_count) const;

 private:
  std::array<double, 3> discounts_;  // of a count of 1, of 2, and of more
};

}  // namespace jointdec
