#include "extraction/fragments.h"

namespace jointdec {
namespace {

using Nodes = std::vector<uint32_t>;

class FragmentWalk {
 public:
  FragmentWalk(const SymbolTree& tree, const std::vector<bool>& is_frontier,
               const FragmentLimits& limits,
               const std::function<void(uint32_t, std::span<const uint32_t>)>& visit)
      : tree_(tree),
        limits_(limits),
        visit_(visit),
        below_(tree.nodes.size()),
        frontier_count_(tree.nodes.size()),
        by_size_(limits.composed + 1) {
    for (size_t node = tree.nodes.size(); node-- > 0;) {
      frontier_count_[node] = is_frontier[node];
      for (uint32_t child : tree.nodes[node].children) {
        frontier_count_[node] += frontier_count_[child];
        if (is_frontier[child]) {
          below_[node].push_back(child);
        } else {
          below_[node].insert(below_[node].end(), below_[child].begin(), below_[child].end());
        }
      }
    }
  }

  void visit_all_at(uint32_t root) {
    by_size_[1] = below_[root];
    grow(root, 1, 0);
    if (frontier_count_[root] > limits_.composed && width(root) <= limits_.phrase) visit_(root, {});
  }

 private:
  uint32_t width(uint32_t node) const { return tree_.nodes[node].span.width(); }

  // Variables are expanded from left to right, so that each fragment is reached once.
  void grow(uint32_t root, uint32_t size, size_t first_open) {
    const Nodes& variables = by_size_[size];
    uint32_t leaves = width(root);
    for (uint32_t variable : variables) leaves -= width(variable) - 1;
    if (leaves > limits_.leaves) return;
    if (size == 1 || variables.size() <= limits_.variables) visit_(root, variables);
    if (size == limits_.composed) return;
    for (size_t at = first_open; at < variables.size() && at <= limits_.variables; ++at) {
      const Nodes& inner = below_[variables[at]];
      Nodes& next = by_size_[size + 1];
      next.assign(variables.begin(), variables.begin() + at);
      next.insert(next.end(), inner.begin(), inner.end());
      next.insert(next.end(), variables.begin() + at + 1, variables.end());
      grow(root, size + 1, at);
    }
  }

  const SymbolTree& tree_;
  const FragmentLimits& limits_;
  const std::function<void(uint32_t, std::span<const uint32_t>)>& visit_;
  std::vector<Nodes> below_;              // the nearest frontier nodes under each node
  std::vector<uint32_t> frontier_count_;  // in each node's subtree
  std::vector<Nodes> by_size_;            // the variables at each level of grow()
};

}  // namespace

void for_each_fragment(const SymbolTree& tree, const std::vector<bool>& is_frontier,
                       const std::vector<bool>& is_root, const FragmentLimits& limits,
                       const std::function<void(uint32_t, std::span<const uint32_t>)>& visit) {
  FragmentWalk walk(tree, is_frontier, limits, visit);
  for (uint32_t root = 0; root < tree.nodes.size(); ++root) {
    if (is_root[root]) walk.visit_all_at(root);
  }
}

void spell_fragment(const SymbolTree& tree, uint32_t root, std::span<const uint32_t> variables,
                    std::vector<Symbol>& symbols) {
  symbols.clear();
  const Symbol* all = tree.symbols.data();
  uint32_t at = tree.nodes[root].symbols.begin;
  for (uint32_t variable : variables) {
    const SymbolTree::Node& node = tree.nodes[variable];
    symbols.insert(symbols.end(), all + at, all + node.symbols.begin);
    symbols.push_back(symbol::variable(node.label));
    at = node.symbols.end;
  }
  symbols.insert(symbols.end(), all + at, all + tree.nodes[root].symbols.end);
}

}  // namespace jointdec
