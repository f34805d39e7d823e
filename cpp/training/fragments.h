// The minimal and composed fragments of a tree (Galley et al. 2004, 2006).
//
// A frontier node is one at which a rule may begin or have a variable. A fragment that holds k
// frontier nodes, not counting its variables, is composed of k minimal ones.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "training/corpus.h"

namespace jointdec {

struct FragmentLimits {
  uint32_t leaves = 10;    // words and variables of any fragment
  uint32_t composed = 5;   // minimal fragments in one that has variables
  uint32_t variables = 3;  // of a composed fragment
  uint32_t phrase = 7;     // words of a fragment that has no variables and is composed of more
};

// Calls visit(root, variables) once for each fragment, with its variables from left to right.
void for_each_fragment(const SymbolTree& tree, const std::vector<bool>& is_frontier,
                       const FragmentLimits& limits,
                       const std::function<void(uint32_t, std::span<const uint32_t>)>& visit);

// Spells a fragment as a rule's source side.
void spell_fragment(const SymbolTree& tree, uint32_t root, std::span<const uint32_t> variables,
                    std::vector<Symbol>& symbols);

}  // namespace jointdec
