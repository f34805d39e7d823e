#pragma once

#include <span>
#include <string>
#include <vector>

#include "extraction/rule_features.h"

namespace jointdec {

// The rules of one source side, on their way from a corpus to the search. They keep their memory
// from one side to the next.
class SideRules {
 public:
  struct Counted {
    TableRule rule;
    RuleCounts counts;
  };

  void clear() { size_ = merged_ = side_count = 0; }
  // Adds a rule for the caller to fill in.
  Counted& add();
  void add_occurrence(const TableRule& rule);
  // Makes the occurrences into distinct rules, in a table's order. As in a table, each keeps its
  // most frequent alignment, and of those the first. For `least_share`, see Extractor.
  void count(double least_share);

  std::span<Counted> rules() { return {rules_.data(), size_}; }
  // The rules must have their features. The result lasts until the next call.
  std::string_view groups();

  uint64_t side_count = 0;

 private:
  void merge_equal_occurrences();

  std::vector<Counted> rules_;
  size_t size_ = 0, merged_ = 0;
  std::string group_, groups_;
};

}  // namespace jointdec
