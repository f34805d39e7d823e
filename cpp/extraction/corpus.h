// A word-aligned parallel corpus, held compactly, and the view of one pair that extractors get.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "grammar/bytes.h"
#include "grammar/table_rule.h"
#include "grammar/tree.h"

namespace jointdec {

// A tree in the ids of the table that is being made.
struct SymbolTree {
  // Words are not nodes.
  struct Node {
    WordId label;
    Span span;     // its words
    Span symbols;  // its part of `symbols`, from its open to its close
    std::vector<uint32_t> children;
  };

  std::vector<Symbol> symbols;  // the whole tree as a fragment
  std::vector<Node> nodes;      // in pre-order, so the root is first. A failed parse has none.
};

struct SentencePair {
  std::vector<WordId> source, target;
  std::vector<WordLink> links;  // sorted and distinct
  SymbolTree source_tree;       // binarised, with labels from TableNames::source
  SymbolTree target_tree;       // as it was given, with labels from `labels`
  const Vocabulary* labels = nullptr;
};

// Reads a pair from its record in a Corpus. The record is checked, since an index stores it.
void read_pair(ByteReader record, const TableNames& names, SentencePair& pair);

class Corpus {
 public:
  explicit Corpus(Binarize direction) : direction_(direction) {}
  // For records that a corpus with these names made.
  explicit Corpus(TableNames names) : names_(std::move(names)) {}

  // Links are "0-0 1-2". A tree is bracketed, or empty for none. Throws Error if they don't fit.
  void add(std::string_view source, std::string_view target, std::string_view links,
           std::string_view source_tree, std::string_view target_tree);

  void add_record(std::string_view record);

  void read(size_t index, SentencePair& pair) const;
  std::string_view record(size_t index) const {
    return std::string_view(records_).substr(starts_[index], starts_[index + 1] - starts_[index]);
  }
  size_t size() const { return starts_.size() - 1; }
  const TableNames& names() const { return names_; }

 private:
  Binarize direction_ = Binarize::kNone;
  TableNames names_;
  // Each record is five lists: for each side its tree, and its words if it has no tree; and the
  // links.
  std::string records_;
  std::vector<size_t> starts_{0};
};

}  // namespace jointdec
