// The content of a packed file of format 2: an aligned corpus, with what it takes to find its
// rules. grammar/table_format.h describes the file around it. Numbers are varints unless a width is
// given, and the root is the offset of the directory.
//
//   directory  a string of: extractor's name, its max_span, four counts of counts, the most rules
//              kept in a group, the number of pairs, and the offsets of the next three parts and of
//              the first node
//   pairs      u40 offset of each pair, which is a string of its record in a Corpus
//   lexicon    a string: see Lexicon::put
//   targets    see TargetCounts
//   node       a string of: a string of rules; child count, block..., child...
//   block      u32 symbol, u32 offset among the children, for every 16th child but the first
//   child      four times the step from the symbol before (or the block's), plus 0, 1 or 2; then
//              for 0 a pair's number, for 1 a string of the steps between pair numbers, and for 2
//              a node's offset and such a string. A symbol's step s is written as s / 2 if it is a
//              multiple of four, and else as 2s + 1.
//   rules      nothing; or the side's count, doubled, and odd if rules were cut; rule...
//   rule       labels, target list, link list, count, the target side's count less that
//
// The nodes are a trie of source sides. A prefix that many pairs have is common: it has a node with
// all its children, and with its rules. Each of its other children has the list of its pairs
// instead. From there down, only the frequent source sides and the way to them are stored, and the
// other rules are extracted from those pairs when a sentence needs them.
//
// In a target list, the variables come first in the numbering, and then the words. A link is its
// source position times the number of target words, plus its target position.
#pragma once

#include <cstddef>

namespace jointdec::index_format {

inline constexpr size_t kBlockChildren = 16, kBlockBytes = 8;

}  // namespace jointdec::index_format
