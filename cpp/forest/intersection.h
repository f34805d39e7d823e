// The derivations that spell a given string.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/stop.h"
#include "forest/forest.h"

namespace jointdec {

// Both give nothing if there is none. A node is split by the part of the string that it spells.
std::optional<Hypergraph> intersect(const Forest& forest, const std::vector<std::string>& words,
                                    const Stop& stop);
std::optional<Hypergraph> intersect(const Hypergraph& graph, const std::vector<std::string>& words,
                                    const Stop& stop);

}  // namespace jointdec
