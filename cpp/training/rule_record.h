// Rules as byte strings whose order is the order in which each pass needs them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "extraction/rule_features.h"
#include "grammar/table_rule.h"

namespace jointdec {

// An occurrence of a rule. Sorting brings together the rules of one target side, and within them
// the alignments of one rule. A target side has its labels, but not the order of its variables.
namespace by_target {

struct Prefixes {
  size_t target_side, rule, links;  // the sizes of the record's prefixes that identify them
};

// `pair` is the number of the pair that has it, where that is of interest.
void encode(const TableRule& rule, std::optional<uint32_t> pair, std::string& record);
uint32_t pair_of(std::string_view record, const Prefixes& prefixes);
Prefixes prefixes(std::string_view record);
void decode(std::string_view record, TableRule& rule);

}  // namespace by_target

// A distinct rule. Sorting gives the order that TableWriter needs.
namespace by_source {

void encode(const TableRule& rule, const RuleCounts& counts, std::span<const uint32_t> pairs,
            std::string& record);
size_t source_side_size(std::string_view record);
RuleCounts decode(std::string_view record, TableRule& rule, std::vector<uint32_t>& pairs);

}  // namespace by_source
}  // namespace jointdec
