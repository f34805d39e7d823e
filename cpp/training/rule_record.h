// Rules as byte strings whose order is the order in which each pass needs them.
#pragma once

#include <string>
#include <string_view>

#include "grammar/table_rule.h"
#include "training/lexicon.h"

namespace jointdec {

// An occurrence of a rule. Sorting brings together the rules of one target side, and within them
// the alignments of one rule. A target side has its labels, but not the order of its variables.
namespace by_target {

struct Prefixes {
  size_t target_side, rule;  // the sizes of the record's prefixes that identify them
};

void encode(const TableRule& rule, std::string& record);
Prefixes prefixes(std::string_view record);
void decode(std::string_view record, TableRule& rule);

}  // namespace by_target

// What the first pass finds out about a rule.
struct RuleCounts {
  uint64_t rule, target_side;
  LexicalWeights lexical;
};

// A distinct rule. Sorting gives the order that TableWriter needs.
namespace by_source {

void encode(const TableRule& rule, const RuleCounts& counts, std::string& record);
size_t source_side_size(std::string_view record);
RuleCounts decode(std::string_view record, TableRule& rule);

}  // namespace by_source
}  // namespace jointdec
