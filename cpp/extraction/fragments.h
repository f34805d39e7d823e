// The minimal and composed fragments of a tree (Galley et al. 2004, 2006).
//
// A frontier node is one at which a rule may begin or have a variable. A fragment that holds k
// frontier nodes, not counting its variables, is composed of k minimal ones.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "extraction/corpus.h"

namespace jointdec {

struct FragmentLimits {
  uint32_t leaves = 10;    // words and variables of any fragment
  uint32_t composed = 5;   // minimal fragments in one that has variables
  uint32_t variables = 3;  // of a composed fragment
  uint32_t phrase = 7;     // words of a fragment that has no variables and is composed of more

  // Apart from `leaves`. If it refuses the start of a fragment, it refuses the whole.
  bool allow(uint32_t frontier_nodes, uint32_t words, uint32_t variable_count) const {
    if (frontier_nodes > composed) return variable_count == 0 && words <= phrase;
    return frontier_nodes <= 1 || variable_count <= variables;
  }
};

// Calls visit(root, variables) once for each fragment at one of the roots, which must be frontier
// nodes. The variables come from left to right.
void for_each_fragment(const SymbolTree& tree, const std::vector<bool>& is_frontier,
                       const std::vector<bool>& is_root, const FragmentLimits& limits,
                       const std::function<void(uint32_t, std::span<const uint32_t>)>& visit);

// Spells a fragment as a rule's source side.
void spell_fragment(const SymbolTree& tree, uint32_t root, std::span<const uint32_t> variables,
                    std::vector<Symbol>& symbols);

}  // namespace jointdec
