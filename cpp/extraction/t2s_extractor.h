// Tree-to-string rules: the fragments of the source tree between nodes whose words make a phrase
// pair (Galley et al. 2006; Liu, Liu and Lin 2006).
//
// An unaligned target word goes to the highest rule that can hold it. A rule without variables may
// also take in one at each edge. An unaligned source word stays in its parent's rule, and also
// gives a rule that deletes it.
//
// Tree-to-tree rules are the same, with the labels that their spans have in the target tree.
#pragma once

#include "extraction/extractor.h"
#include "extraction/fragments.h"

namespace jointdec {

struct T2sLimits {
  FragmentLimits fragments;
  uint32_t target_symbols = 15;
  bool target_labels = false;
};

Extractor t2s_extractor(const T2sLimits& limits);

}  // namespace jointdec
