// A hypergraph as bytes, with all that it needs of its system: words, rules, features, weights.
#pragma once

#include <string>
#include <string_view>

#include "base/stop.h"
#include "forest/hypergraph.h"

namespace jointdec {

std::string write_hypergraph(const Hypergraph& graph, const Stop& stop);

// Throws Error, with `name`, for bytes that are no sound hypergraph.
Hypergraph read_hypergraph(std::string_view bytes, const std::string& name, const Stop& stop);

}  // namespace jointdec
