// The feature `M.reordering`: the log odds that two neighbouring phrases swap.
#pragma once

#include <memory>

#include "features/rule_feature.h"
#include "grammar/table.h"

namespace jointdec {

// The odds come from the source words at the phrases' edges (Xiong, Liu and Lin 2006). Throws Error
// if `table` is no reordering table.
std::shared_ptr<const RuleFeature> reordering(std::shared_ptr<const Table> table,
                                              uint32_t max_span);

}  // namespace jointdec
