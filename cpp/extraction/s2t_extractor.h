// String-to-tree rules: the fragments of the target tree between nodes whose words make a phrase
// pair (Galley et al. 2006), each kept as its root's label and its leaves.
//
// The tree is binarised to suit the alignment. Rules are limited in scope (Hopkins and Langmead
// 2010), so that parsing with them is cubic. An unaligned source word goes to the highest rule that
// can hold it, and a rule without gaps may also take in one at each edge.
#pragma once

#include "extraction/extractor.h"
#include "extraction/fragments.h"

namespace jointdec {

struct S2tLimits {
  FragmentLimits fragments{.leaves = 12, .composed = 5, .variables = 3, .phrase = 12};
  uint32_t source_symbols = 7;
  uint32_t scope = 3;
  double least_share = 0.01;  // see Extractor
};

Extractor s2t_extractor(const S2tLimits& limits);

}  // namespace jointdec
