// Matches tree fragments at the nodes of the source tree (Liu, Liu and Lin 2006).
#include "models/model.h"

namespace jointdec {
namespace {

class TreeMatcher final : public Matcher {
 public:
  TreeMatcher(const Model& model, Sentence& sentence, Chart& chart)
      : model_(model),
        cursor_(model.grammar.table().cursor(sentence.stop)),
        flat_(model.grammar.table().is_flat()),
        tree_(sentence.tree()),
        sentence_(sentence),
        chart_(chart),
        starts_(tree_.nodes.size()) {
    spell(tree_.root());
  }

  void match_tree_node(uint32_t node) override {
    const RuleSource::Node root = cursor_->root();
    const Token& open = tokens_[starts_[node]];
    auto match_from = [&](RuleSource::Node label) {
      if (!flat_) return extend(label, starts_[node] + 1, open.end);
      if (label) extend_flat(cursor_->child(label, symbol::kFlat), starts_[node] + 1, open.end - 1);
    };
    matched_ = false;
    if (tree_.nodes[node].label != kUnparsedLabel) {
      match_from(cursor_->child(root, open.symbol));
    } else if (tree_.nodes[node].span.width() == 1) {
      for (Symbol tag : model_.grammar.table().first_symbols())
        match_from(cursor_->child(root, tag));
    }
    if (!matched_ || model_.conventions.copy_matched.value_or(false))
      add_fallback(tree_.nodes[node]);
  }

 private:
  // The whole tree is written as a sequence of tokens, in the notation of a rule's source side.
  // Matching a fragment is then a walk along that sequence, which skips a subtree at each variable.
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

  void extend(RuleSource::Node prefix, uint32_t at, uint32_t end) {
    sentence_.stop.check();
    for (; prefix && at < end; prefix = cursor_->child(prefix, tokens_[at++].symbol)) {
      const Token& token = tokens_[at];
      if (symbol::type(token.symbol) != symbol::kOpen) continue;
      variables_.push_back(token.node);
      extend(cursor_->child(prefix, symbol::variable(symbol::id(token.symbol))), token.end, end);
      variables_.pop_back();
    }
    if (prefix.group_count > 0) add_rules(prefix);
  }

  // A flat rule has only words and variables, so the brackets between them are passed over.
  void extend_flat(RuleSource::Node prefix, uint32_t at, uint32_t end) {
    sentence_.stop.check();
    for (; prefix && at < end; ++at) {
      const Token& token = tokens_[at];
      if (symbol::is_word(token.symbol)) prefix = cursor_->child(prefix, token.symbol);
      if (symbol::type(token.symbol) != symbol::kOpen) continue;
      variables_.push_back(token.node);
      extend_flat(cursor_->child(prefix, symbol::variable(symbol::id(token.symbol))), token.end,
                  end);
      variables_.pop_back();
    }
    if (prefix.group_count > 0) add_rules(prefix);
  }

  void add_rules(RuleSource::Node source) {
    const RuleCache::Entry& found =
        sentence_.rules(model_.grammar, *cursor_, source, variables_.size());
    if (found.rule_count == 0) return;
    if (model_.grammar.has_labels()) {
      sites_.clear();
      for (uint32_t variable : variables_) sites_.push_back(&chart_.variable(variable));
      matched_ = matched_ || chart_.can_meet(found.groups(), sites_);
      chart_.add_edges(found.groups(), sites_);
      return;
    }
    matched_ = true;
    tails_.clear();
    for (uint32_t variable : variables_) tails_.push_back(chart_.node(chart_.variable(variable)));
    chart_.add_edge(found.rules(), tails_);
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
        tails_.push_back(chart_.node(chart_.variable(id)));
        source_text += variable + ':' + child.label;
        target_text += variable;
      }
    }
    chart_.add_edge(
        sentence_.make_rule(model_.unknown, target, source_text + " ) |||" + target_text), tails_);
  }

  const Model& model_;
  const std::unique_ptr<RuleSource::Cursor> cursor_;
  const bool flat_;
  const Tree& tree_;
  Sentence& sentence_;
  Chart& chart_;
  std::vector<Token> tokens_;
  std::vector<uint32_t> starts_;  // by tree node, in tokens_
  std::vector<uint32_t> variables_;
  std::vector<NodeId> tails_;
  std::vector<Chart::Site*> sites_;
  bool matched_ = false;
};

// Learnt pairs have no trees, so only their phrases are matched, on the words under each node.
class PhraseMatcher final : public Matcher {
 public:
  PhraseMatcher(const Grammar& grammar, Sentence& sentence, Chart& chart)
      : grammar_(grammar),
        cursor_(grammar.table().cursor(sentence.stop)),
        sentence_(sentence),
        chart_(chart) {}

  void match_tree_node(uint32_t id) override {
    const Span span = sentence_.tree().nodes[id].span;
    RuleSource::Node node = cursor_->root();
    for (uint32_t at = span.begin; node && at < span.end; ++at) {
      node = cursor_->child(node, symbol::word(grammar_.source_id(sentence_.words()[at])));
    }
    if (node.group_count == 0) return;
    const RuleCache::Entry& found = sentence_.rules(grammar_, *cursor_, node, 0);
    if (found.rule_count > 0) chart_.add_edge(found.rules(), {});
  }

 private:
  const Grammar& grammar_;
  const std::unique_ptr<RuleSource::Cursor> cursor_;
  Sentence& sentence_;
  Chart& chart_;
};

}  // namespace

std::unique_ptr<Matcher> TreeModel::start(Sentence& sentence, Chart& chart) const {
  return std::make_unique<TreeMatcher>(*this, sentence, chart);
}

std::unique_ptr<Matcher> TreeModel::start_learnt(Sentence& sentence, Chart& chart) const {
  return std::make_unique<PhraseMatcher>(*learnt, sentence, chart);
}

}  // namespace jointdec
