// The features of a trained rule. docs/training.md defines them for users.
#pragma once

#include <array>
#include <cstdint>

#include "grammar/table_rule.h"
#include "training/rule_record.h"

namespace jointdec {

// How many distinct rules were seen once, twice, three times and four times.
using CountsOfCounts = std::array<uint64_t, 4>;

class RuleFeatures {
 public:
  // Adds the features' names, which must be the first.
  RuleFeatures(const CountsOfCounts& seen, Vocabulary& names);

  void fill(TableRule& rule, const RuleCounts& counts, uint64_t source_side_count) const;

 private:
  std::array<double, 3> discounts_;  // of a count of 1, of 2, and of more
};

}  // namespace jointdec
