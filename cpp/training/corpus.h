// A word-aligned parallel corpus, held compactly, and the view of one pair that extractors get.
#pragma once

#include <string>
#include <string_view>
#include <vector>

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

class Corpus {
 public:
  explicit Corpus(Binarize direction) : direction_(direction) {}

  // Links are "0-0 1-2". A tree is bracketed, or empty for none. Throws Error if they don't fit.
  void add(std::string_view source, std::string_view target, std::string_view links,
           std::string_view source_tree, std::string_view target_tree);

  void read(size_t index, SentencePair& pair) const;
  size_t size() const { return pairs_.size(); }
  const TableNames& names() const { return names_; }

 private:
  Binarize direction_;
  TableNames names_;
  std::vector<std::string> pairs_;  // each is five lists of varints
};

}  // namespace jointdec
