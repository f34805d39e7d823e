// Rules as text: cdec's dialect for string sources, Travatar's for trees, and Moses's for flat
// fragments.
#pragma once

#include <string>

#include "grammar/entities.h"
#include "grammar/table_rule.h"

namespace jointdec {

// The line up to its features, such as "[X] ||| a [X,1] ||| [X,1] b".
std::string format_sides(const TableRule& rule, const TableNames& names, SourceShape shape,
                         Escape escape);

// The whole line, without its end. RuleParser reads it back to the same rule.
std::string format_rule(const TableRule& rule, const TableNames& names, SourceShape shape,
                        Escape escape);

}  // namespace jointdec
