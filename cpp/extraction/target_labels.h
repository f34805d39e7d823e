// What the tree-targeted extractors take from a target tree.
#pragma once

#include "extraction/extractor.h"

namespace jointdec {

// Adds the labels that the rest of this file may make up for the tree.
void add_derived_labels(const Tree& tree, Vocabulary& labels);

// Splits each node with more than two children, where both halves make phrase pairs if there is
// such a place, and else so that one does. Among equal places the leftmost wins, which gives right
// branching. A new node has its parent's label, primed. The result has nodes, but no symbols.
SymbolTree binarize_by_alignment(const SentencePair& pair, const PairAlignment& alignment);

// The label of the target tree's highest node on the span, the root aside. X if there is none.
WordId label_of(const SentencePair& pair, Span span);

}  // namespace jointdec
