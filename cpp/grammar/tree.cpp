#include "grammar/tree.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/limits.h"
#include "base/tokens.h"

namespace jointdec {
namespace {

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (size_t at; (at = text.find(from)) != text.npos; text.remove_prefix(at + from.size())) {
    replaced.append(text, 0, at).append(to);
  }
  return std::move(replaced.append(text));
}

uint32_t add_parent(Tree& tree, std::string label, std::vector<uint32_t> children) {
  const Span span{tree.nodes[children.front()].span.begin, tree.nodes[children.back()].span.end};
  tree.nodes.push_back({std::move(label), span, std::move(children)});
  return tree.root();
}

bool is_space(char c) { return is_blank(c) || c == '\n' || c == '\r'; }

class TreeReader {
 public:
  // Some parsers leave a word that is a parenthesis unescaped: "(PUNCT ()" and "(PUNCT ))".
  TreeReader(std::string_view text, bool bare_brackets)
      : text_(text), bare_brackets_(bare_brackets) {}

  // Gives nothing if some bracket is empty though others hold words.
  std::optional<Tree> read() {
    if (!skip_spaces()) return Tree();
    if (text_[at_] != '(')
      throw Error("not a tree: it does not start with '('; a tree reads (NP (DT a) (NN dog))");
    do {
      if (!skip_spaces())
        throw Error("not a tree: ", open_.size(), " '(' never closed; balance its brackets");
      if (at_bare_bracket()) {
        add_word(text_.substr(at_++, 1));
      } else if (text_[at_] == '(') {
        open();
      } else if (text_[at_] == ')') {
        close();
      } else {
        add_word(token());
      }
    } while (!open_.empty());
    if (skip_spaces())
      throw Error("not a tree: there is text after its last ')'; give one tree on each line");
    if (saw_empty_bracket_ && words_ > 0) return std::nullopt;
    return std::move(tree_);
  }

 private:
  bool skip_spaces() {
    while (at_ < text_.size() && is_space(text_[at_])) ++at_;
    return at_ < text_.size();
  }

  std::string_view token() {
    const size_t begin = at_;
    while (at_ < text_.size() && !is_space(text_[at_]) && text_[at_] != '(' && text_[at_] != ')') {
      ++at_;
    }
    return text_.substr(begin, at_ - begin);
  }

  bool at_bare_bracket() const {
    if (!bare_brackets_ || open_.empty()) return false;
    if (open_.back().label.empty() || !open_.back().children.empty()) return false;
    return text_.substr(at_, 2) == "()" || text_.substr(at_, 2) == "))";
  }

  void open() {
    if (open_.size() == limits::kTreeDepth) {
      throw LimitError(concat("the tree is nested deeper than the limit of ", limits::kTreeDepth),
                       "split the sentence");
    }
    ++at_;
    skip_spaces();
    open_.push_back({std::string(token()), {}, {}});
  }

  void close() {
    ++at_;
    Tree::Node node = std::move(open_.back());
    open_.pop_back();
    if (node.children.empty()) {
      saw_empty_bracket_ = true;
      return;
    }
    if (node.label.empty()) {
      if (!open_.empty())
        throw Error("not a tree: an inner bracket has no label; a tree reads (NP (DT a) (NN dog))");
      if (node.children.size() == 1) return;  // the outer bracket of the Penn Treebank
      node.label = "ROOT";
    }
    attach(add_parent(tree_, std::move(node.label), std::move(node.children)));
  }

  void add_word(std::string_view word) {
    tree_.nodes.push_back({unescape_brackets(word), {words_, words_ + 1}, {}});
    ++words_;
    attach(tree_.root());
  }

  void attach(uint32_t node) {
    if (node >= limits::kTreeNodes) {
      throw LimitError(concat("the tree has more nodes than the limit of ", limits::kTreeNodes),
                       "split the sentence");
    }
    if (!open_.empty()) open_.back().children.push_back(node);
  }

  std::string_view text_;
  bool bare_brackets_;
  size_t at_ = 0;
  uint32_t words_ = 0;
  bool saw_empty_bracket_ = false;
  std::vector<Tree::Node> open_;
  Tree tree_;
};

void format_node(const Tree& tree, uint32_t id, std::string& text) {
  const Tree::Node& node = tree.nodes[id];
  if (!node.is_leaf()) text += '(';
  text += escape_brackets(node.label);
  for (uint32_t child : node.children) format_node(tree, child, text += ' ');
  if (!node.is_leaf()) text += ')';
}

uint32_t copy_binarized(const Tree& from, uint32_t id, Binarize direction, Tree& to) {
  const Tree::Node& node = from.nodes[id];
  if (node.is_leaf()) {
    to.nodes.push_back(node);
    return to.root();
  }
  const std::string inner = node.label + "'";
  std::vector<uint32_t> children;
  auto join_last_two = [&] {
    const uint32_t joined = add_parent(to, inner, {children.end() - 2, children.end()});
    children.pop_back();
    children.back() = joined;
  };
  for (uint32_t child : node.children) {
    if (direction == Binarize::kLeft && children.size() == 2) join_last_two();
    children.push_back(copy_binarized(from, child, direction, to));
  }
  while (children.size() > 2) join_last_two();
  return add_parent(to, node.label, std::move(children));
}

}  // namespace

std::vector<std::string> Tree::words() const {
  std::vector<std::string> words;
  for (const Node& node : nodes) {
    if (node.is_leaf()) words.push_back(node.label);
  }
  return words;
}

Tree parse_tree(std::string_view text) {
  std::optional<Error> fault;
  for (bool bare_brackets : {false, true}) {
    try {
      if (auto tree = TreeReader(text, bare_brackets).read()) return std::move(*tree);
    } catch (const LimitError&) {
      if (!bare_brackets) throw;
    } catch (const Error& error) {
      if (!bare_brackets) fault = error;
    }
  }
  throw fault.value_or(Error("not a tree: a bracket holds no word; remove it"));
}

std::string format_tree(const Tree& tree) {
  if (tree.empty()) return "(())";
  std::string text;
  format_node(tree, tree.root(), text);
  return text;
}

Tree binarize(const Tree& tree, Binarize direction) {
  if (direction == Binarize::kNone || tree.empty()) return tree;
  Tree result;
  copy_binarized(tree, tree.root(), direction, result);
  return result;
}

std::string escape_brackets(std::string_view word) {
  return replace_all(replace_all(word, "(", "-LRB-"), ")", "-RRB-");
}

std::string unescape_brackets(std::string_view word) {
  return replace_all(replace_all(word, "-LRB-", "("), "-RRB-", ")");
}

}  // namespace jointdec
