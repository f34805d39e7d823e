#include "models/chart.h"

namespace jointdec {

Chart::Chart(Forest& forest, int group, uint32_t max_span)
    : forest_(forest), group_(group), max_span_(max_span), cells_(forest.context->source.size()) {
  for (uint32_t begin = 0; begin < cells_.size(); ++begin) {
    cells_[begin].resize(std::min<size_t>(max_span, cells_.size() - begin));
    uint32_t end = begin;
    for (Cell& cell : cells_[begin]) cell.span = {begin, ++end};
  }
}

void Chart::add_tree() {
  const Tree& tree = forest_.context->tree;
  tree_sites_.resize(tree.nodes.size());
  for (uint32_t node = 0; node < tree.nodes.size(); ++node) {
    if (tree.nodes[node].is_leaf()) continue;
    const Span span = tree.nodes[node].span;
    std::vector<Cell>& row = cells_[span.begin];
    const bool wide = span.width() > max_span_;
    if (wide && (row.empty() || row.back().span != span)) row.push_back({span});
    Cell& cell = wide ? row.back() : row[span.width() - 1];
    if (cell.chain_size++ == 0) cell.chain_start = node;
  }
}

Place Chart::place(Place::Role role, Span span, int tree_node) const {
  std::string label = role == Place::kGlue ? "S" : "X";
  if (tree_node != kNoTreeNode) label = forest_.context->tree.nodes[tree_node].label;
  return {role, span, group_, tree_node, std::move(label)};
}

void Chart::close_tree_node(uint32_t node, Cell& cell) {
  tree_sites_[node] = {&cell, pending_.commit(forest_, place(Place::kTreeNode, cell.span, node))};
}

NodeId Chart::variable(uint32_t tree_node) {
  TreeSite& site = tree_sites_[tree_node];
  if (site.any != kNoNode) return site.any;
  Cell& cell = *site.cell;
  if (cell.own == kNoNode) return site.any = site.own;
  if (cell.chain_size == 1) return site.any = gap(cell.span);
  const NodeId both[] = {cell.own, site.own};
  return site.any = unite(both, place(Place::kUnion, cell.span, tree_node));
}

NodeId Chart::unite(Cell& cell) {
  if (cell.chain_size == 0) return cell.any = cell.own;
  std::vector<NodeId> nodes;
  if (cell.own != kNoNode) nodes.push_back(cell.own);
  for (uint32_t i = 0; i < cell.chain_size; ++i) {
    nodes.push_back(tree_sites_[cell.chain_start + i].own);
  }
  return cell.any = unite(nodes, place(Place::kUnion, cell.span));
}

NodeId Chart::unite(std::span<const NodeId> nodes, Place place) {
  if (nodes.size() == 1) return nodes[0];
  for (const NodeId& node : nodes) links_.add_edge({&link_rule(), 1}, {&node, 1});
  return links_.commit(forest_, std::move(place));
}

NodeId Chart::whole(const Rule& first, const Rule& next) {
  if (max_span_ == 0) return tree_sites_.back().own;
  std::vector<std::vector<Cell*>> pieces(cells_.size() + 1);  // by end
  for (std::vector<Cell>& row : cells_) {
    for (Cell& cell : row) {
      if (cell.own != kNoNode || cell.chain_size > 0) pieces[cell.span.end].push_back(&cell);
    }
  }
  std::vector<NodeId> prefixes(pieces.size());
  for (uint32_t end = 1; end < pieces.size(); ++end) {
    for (Cell* piece : pieces[end]) {
      const NodeId tails[] = {prefixes[piece->span.begin],
                              piece->any != kNoNode ? piece->any : unite(*piece)};
      if (piece->span.begin == 0) {
        pending_.add_edge({&first, 1}, std::span(tails).last(1));
      } else {
        pending_.add_edge({&next, 1}, tails);
      }
    }
    prefixes[end] = pending_.commit(forest_, place(Place::kGlue, {0, end}));
  }
  return prefixes.back();
}

}  // namespace jointdec
