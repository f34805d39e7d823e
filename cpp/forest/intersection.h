// The derivations that spell a given string.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/stop.h"
#include "forest/forest.h"

namespace jointdec {

// Each node of the result is a node of the input together with the span of `words` that it spells.
// Returns nothing if no derivation spells them.
std::optional<Hypergraph> intersect(const Forest& forest, const std::vector<std::string>& words,
                                    const Stop& stop);
std::optional<Hypergraph> intersect(const Hypergraph& graph, const std::vector<std::string>& words,
                                    const Stop& stop);

}  // namespace jointdec
