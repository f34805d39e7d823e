#include "training/rule_filter.h"

#include <algorithm>

#include "base/tokens.h"

namespace jointdec {
namespace {

// One symbol of a whole tree in pre-order.
struct Step {
  const Tree::Node* node;  // null for a closing bracket
  size_t after;            // the step that follows the node's subtree
};

void flatten(const Tree& tree, uint32_t id, std::vector<Step>& steps) {
  const Tree::Node& node = tree.nodes[id];
  const size_t first = steps.size();
  steps.push_back({&node, 0});
  for (uint32_t child : node.children) flatten(tree, child, steps);
  if (!node.is_leaf()) steps.push_back({nullptr, 0});
  steps[first].after = steps.size();
}

}  // namespace

Table::Node RuleFilter::child(Table::Node node, Symbol (*make)(WordId),
                              std::string_view name) const {
  const WordId id = table_.names().source.find(name);
  return id == Vocabulary::kAbsent ? Table::Node{} : table_.child(node, make(id));
}

void RuleFilter::add_sentence(std::string_view sentence, uint32_t max_span) {
  std::vector<std::string_view> words;
  split_words(sentence, words);
  for (size_t begin = 0; begin < words.size(); ++begin) {
    NodeSet here{{table_.root().data, table_.root()}}, in_gap;
    for (size_t at = begin; at < words.size() && at - begin < max_span; ++at) {
      NodeSet next;
      for (const auto& [key, node] : here) {
        if (auto found = child(node, symbol::word, words[at])) next[found.data] = found;
        if (auto found = table_.child(node, symbol::kGap)) in_gap[found.data] = found;
      }
      next.insert(in_gap.begin(), in_gap.end());
      matched_.insert(next.begin(), next.end());
      here = std::move(next);
    }
  }
}

void RuleFilter::add_tree(const Tree& tree) {
  if (tree.empty()) return;
  const bool flat = table_.is_flat();
  std::vector<Step> steps;
  flatten(tree, tree.root(), steps);
  for (size_t root = 0; root < steps.size(); ++root) {
    if (!steps[root].node || steps[root].node->is_leaf()) continue;
    std::vector<std::pair<Table::Node, size_t>> pending{{table_.root(), root}};
    while (!pending.empty()) {
      const auto [node, at] = pending.back();
      pending.pop_back();
      if (!node) continue;
      if (at == steps[root].after) {
        matched_[node.data] = node;
      } else if (const Tree::Node* next = steps[at].node; !next) {
        pending.emplace_back(flat ? node : table_.child(node, symbol::kClose), at + 1);
      } else if (next->is_leaf()) {
        pending.emplace_back(child(node, symbol::word, next->label), at + 1);
      } else {
        Table::Node inside = flat && at > root ? node : child(node, symbol::open, next->label);
        if (flat && at == root) inside = table_.child(inside, symbol::kFlat);
        pending.emplace_back(inside, at + 1);
        pending.emplace_back(child(node, symbol::variable, next->label), steps[at].after);
      }
    }
  }
}

void RuleFilter::for_each_rule(const std::function<void(const TableRule&)>& visit) const {
  for (const auto& [key, node] : matched_) table_.for_each_rule(node, visit);
}

}  // namespace jointdec
