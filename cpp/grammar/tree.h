#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace jointdec {

// The words from begin up to, but not including, end.
struct Span {
  uint32_t begin = 0, end = 0;
  uint32_t width() const { return end - begin; }
  auto operator<=>(const Span&) const = default;
};

enum class Binarize { kNone, kLeft, kRight };

// A phrase-structure tree. Words are nodes too: those without children.
struct Tree {
  struct Node {
    std::string label;  // of a leaf: the word, with real parentheses
    Span span;
    std::vector<uint32_t> children;
    bool is_leaf() const { return children.empty(); }
  };

  // In post-order, so the root is last. A failed parse has none.
  std::vector<Node> nodes;

  bool empty() const { return nodes.empty(); }
  uint32_t root() const { return static_cast<uint32_t>(nodes.size() - 1); }
  std::vector<std::string> words() const;
};

// Reads one bracketed tree. Text without a word, such as "(())", is a failed parse.
// Throws Error for anything else that is no tree, and for a tree past the limits.
Tree parse_tree(std::string_view text);

// On one line, as parse_tree reads it.
std::string format_tree(const Tree& tree);

// kRight makes (NP a b c) into (NP a (NP' b c)), and kLeft into (NP (NP' a b) c).
Tree binarize(const Tree& tree, Binarize direction);

// Between parentheses and -LRB-, -RRB-, inside a word too.
std::string escape_brackets(std::string_view word);
std::string unescape_brackets(std::string_view word);

}  // namespace jointdec
