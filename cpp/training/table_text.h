// A packed table as the text that other toolkits read.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/stop.h"
#include "grammar/entities.h"
#include "grammar/table.h"
#include "grammar/tree.h"

namespace jointdec {

// Whether a reader of the text would take one of the words for a field separator or a gap.
bool needs_escape(const Table& table);

// Hands whole lines to `write`, and gives their number. With `inputs`, which are sentences or trees
// as the table needs, only the rules that match them are written.
uint64_t write_rules(const Table& table, const std::optional<std::vector<std::string>>& inputs,
                     uint32_t max_span, Binarize direction, Escape escape,
                     const std::function<void(std::string_view)>& write, const Stop& stop);

}  // namespace jointdec
