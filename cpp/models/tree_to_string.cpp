// Matches tree fragments at the nodes of the source tree (Liu, Liu and Lin 2006).
#include "models/model.h"

namespace jointdec {
namespace {

class TreeMatcher final : public Matcher {
 public:
  TreeMatcher(const Model& model, Sentence& sentence, Chart& chart)
      : model_(model),
        table_(model.grammar.table()),
        tree_(sentence.tree()),
        sentence_(sentence),
        chart_(chart),
        starts_(tree_.nodes.size()) {
    spell(tree_.root());
  }

  void match_tree_node(uint32_t node) override {
    const Table::Node root = table_.root();
    const Token& open = tokens_[starts_[node]];
    matched_ = false;
    if (tree_.nodes[node].label != kUnparsedLabel) {
      extend(table_.child(root, open.symbol), starts_[node] + 1, open.end);
    } else if (tree_.nodes[node].span.width() == 1) {
      for (uint32_t tag = 0; tag < root.child_count; ++tag) {
        extend(table_.child_at(root, tag), starts_[node] + 1, open.end);
      }
    }
    if (!matched_) add_fallback(tree_.nodes[node]);
  }

 private:
  // The whole tree is spelt as a fragment is, so a match is a walk that skips some subtrees.
  struct Token {
    Symbol symbol;
    uint32_t node = 0, end = 0;  // of an opening bracket: its tree node, and the token after it
  };

  void spell(uint32_t id) {
    const Tree::Node& node = tree_.nodes[id];
    const WordId name = model_.grammar.source_id(node.label);
    if (node.is_leaf()) return tokens_.push_back({symbol::word(name)});
    starts_[id] = tokens_.size();
    tokens_.push_back({symbol::open(name), id});
    for (uint32_t child : node.children) spell(child);
    tokens_.push_back({symbol::kClose});
    tokens_[starts_[id]].end = tokens_.size();
  }

  void extend(Table::Node prefix, uint32_t at, uint32_t end) {
    for (; prefix && at < end; prefix = table_.child(prefix, tokens_[at++].symbol)) {
      const Token& token = tokens_[at];
      if (symbol::type(token.symbol) != symbol::kOpen) continue;
      variables_.push_back(token.node);
      extend(table_.child(prefix, symbol::variable(symbol::id(token.symbol))), token.end, end);
      variables_.pop_back();
    }
    if (prefix.group_count == 0) return;
    matched_ = true;
    tails_.clear();
    for (uint32_t variable : variables_) tails_.push_back(chart_.variable(variable));
    chart_.add_edge(sentence_.rules(model_.grammar, prefix, tails_.size()), tails_);
  }

  void add_fallback(const Tree::Node& node) {
    std::vector<Symbol> target;
    std::string source_text = node.label + " (", target_text;
    tails_.clear();
    for (uint32_t id : node.children) {
      const Tree::Node& child = tree_.nodes[id];
      if (child.is_leaf()) {
        target.push_back(symbol::word(child.span.begin));
        source_text += " \"" + escape_brackets(child.label) + '"';
        target_text += " \"" + child.label + '"';
      } else {
        const std::string variable = " x" + std::to_string(tails_.size());
        target.push_back(symbol::variable(tails_.size()));
        tails_.push_back(chart_.variable(id));
        source_text += variable + ':' + child.label;
        target_text += variable;
      }
    }
    chart_.add_edge(
        sentence_.make_rule(model_.unknown, target, source_text + " ) |||" + target_text), tails_);
  }

  const Model& model_;
  const Table& table_;
  const Tree& tree_;
  Sentence& sentence_;
  Chart& chart_;
  std::vector<Token> tokens_;
  std::vector<uint32_t> starts_;  // by tree node, in tokens_
  std::vector<uint32_t> variables_;
  std::vector<NodeId> tails_;
  bool matched_ = false;
};

}  // namespace

std::unique_ptr<Matcher> TreeToStringModel::start(Sentence& sentence, Chart& chart) const {
  return std::make_unique<TreeMatcher>(*this, sentence, chart);
}

}  // namespace jointdec
