#include "models/glossary.h"

#include <deque>
#include <map>

namespace jointdec {
namespace {

// The sentence with each term as one word, which ends with a space so that no table has it.
class ShortSentence {
 public:
  explicit ShortSentence(const Source& full) {
    auto term = full.terms.begin();
    for (uint32_t begin = 0; begin < full.words.size(); begin = starts_.back()) {
      const bool is_term = term != full.terms.end() && term->span.begin == begin;
      starts_.push_back(is_term ? term->span.end : begin + 1);
      std::string& word = source.words.emplace_back();
      for (uint32_t at = begin; at < starts_.back(); ++at) word += full.words.at(at) + ' ';
      if (!is_term) word.pop_back();
      terms.push_back(is_term ? &*term++ : nullptr);
    }
    for (WordCopy copy : full.copies) {
      const uint32_t begin = std::ranges::lower_bound(starts_, copy.span.begin) - starts_.begin();
      copy.span = {begin, begin + copy.span.width()};
      source.copies.push_back(std::move(copy));
    }
    if (!full.tree.empty()) copy_subtree(full.tree, full.tree.root());
  }

  Span full_span(Span span) const { return {starts_[span.begin], starts_[span.end]}; }

  Source source;
  std::vector<const Term*> terms;  // by word; null for the others

 private:
  // A term takes the place of its last word, which is most often its head.
  bool copy_subtree(const Tree& tree, uint32_t id) {
    std::vector<Tree::Node>& nodes = source.tree.nodes;
    const Tree::Node& node = tree.nodes[id];
    Tree::Node copy{node.label, {leaves_, leaves_}, {}};
    for (uint32_t child : node.children) {
      if (!copy_subtree(tree, child)) continue;
      // A term needs a tree node of its own, so that one rule copies it and nothing else.
      if (node.children.size() > 1 && nodes.back().is_leaf() && terms[leaves_ - 1]) {
        nodes.push_back({node.label, nodes.back().span, {source.tree.root()}});
      }
      copy.children.push_back(source.tree.root());
    }
    if (node.is_leaf() && node.span.end == starts_[leaves_ + 1]) {
      copy.label = source.words[leaves_++];
    }
    copy.span.end = leaves_;
    if (copy.span.width() == 0) return false;
    nodes.push_back(std::move(copy));
    return true;
  }

  std::vector<uint32_t> starts_{0};  // of its words in the full sentence, and the end
  uint32_t leaves_ = 0;
};

class TermOrigin final : public BuiltInOrigin {
 public:
  explicit TermOrigin(int model) : BuiltInOrigin(RuleKind::kGlossary, model, {}) {}
  RuleDetails details(const Rule& rule) const override { return {std::string(rule.record), {}}; }
};

class TermRules {
 public:
  std::span<const Rule> make(const Term& term, const std::string& spelling, int model,
                             const RuleScorer& scorer, ForestContext& context) {
    std::vector<Rule>& rules = bundles_.emplace_back();
    const TermOrigin& origin = origins_.try_emplace(model, model).first->second;
    for (const std::vector<std::string>& words : term.translations) {
      std::vector<Symbol> symbols;
      std::string text = spelling + "|||";
      for (const std::string& word : words) {
        if (context.find_target_word(word) == Vocabulary::kAbsent) context.copied_words.add(word);
        symbols.push_back(symbol::word(context.find_target_word(word)));
        text += ' ' + word;
      }
      for (const std::string& word : words) symbols.push_back(symbol::word(scorer.lm_id(word)));
      rules.push_back(scorer.make_rule(origin, symbols, text, arena_));
    }
    std::ranges::stable_sort(rules, std::greater(), &Rule::estimate);
    return rules;
  }

 private:
  Arena arena_;
  std::map<int, TermOrigin> origins_;
  std::deque<std::vector<Rule>> bundles_;
};

}  // namespace

Forest match_with_terms(const ModelSet& models, const Source& source, uint32_t edge_limit,
                        const Stop& stop) {
  const ShortSentence sentence(source);
  Forest forest = models.match(sentence.source, edge_limit, stop);
  ForestContext& context = *forest.context;
  const auto term_rules = std::make_shared<TermRules>();
  context.rule_owners.push_back(term_rules);

  for (NodeId node = 0; node < forest.node_count(); ++node) {
    const Span span = context.places[node].span;
    context.places[node].span = sentence.full_span(span);
    if (span.width() != 1 || !sentence.terms[span.begin]) continue;
    for (EdgeId id : forest.incoming(node)) {
      Forest::Bundle& copy = forest.edges[id];
      if (copy.arity > 0) continue;
      const std::span<const Rule> rules =
          term_rules->make(*sentence.terms[span.begin], sentence.source.words[span.begin],
                           copy.rules->origin->model, models.scorer(), context);
      copy.rules = rules.data();
      copy.rule_count = rules.size();
    }
  }
  context.source = source.words;
  for (Tree::Node& node : context.tree.nodes) {
    if (node.is_leaf() && sentence.terms[node.span.begin]) node.label.pop_back();
    node.span = sentence.full_span(node.span);
  }
  return forest;
}

}  // namespace jointdec
