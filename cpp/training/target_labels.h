// What the tree-targeted extractors take from a target tree.
#pragma once

#include <map>

#include "training/extractor.h"

namespace jointdec {

// Adds the labels that the rest of this file may make up for the tree.
void add_derived_labels(const Tree& tree, Vocabulary& labels);

// Splits each node with more than two children, where both halves make phrase pairs if there is
// such a place, and else so that one does. Among equal places the leftmost wins, which gives right
// branching. A new node has its parent's label, primed. The result has nodes, but no symbols.
SymbolTree binarize_by_alignment(const SentencePair& pair, const PairAlignment& alignment);

// The labels of a target tree's spans.
class SpanLabels {
 public:
  explicit SpanLabels(const SentencePair& pair);

  // That of the highest node on the span, the root aside. X if there is none.
  WordId operator()(Span span) const;

 private:
  std::map<Span, WordId> labels_;
  WordId no_constituent_;
};

}  // namespace jointdec
