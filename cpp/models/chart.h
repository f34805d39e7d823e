#pragma once

#include <optional>
#include <span>
#include <vector>

#include "forest/forest.h"

namespace jointdec {

// One group's nodes for one sentence. It alone knows which hyperedges a gap, a variable or the
// glue may take, and so how the group's models share them.
class Chart {
 public:
  // Spans up to `max_span` words wide can have edges of their own; 0 is for tree models alone.
  Chart(Forest& forest, int group, uint32_t max_span);

  // Whether a finished span has any hyperedge.
  bool covers(Span span) const {
    const Cell& cell = cells_[span.begin][span.width() - 1];
    return cell.own != kNoNode || cell.chain_size > 0;
  }
  // The node for a gap on a covered span: its own edges, and those of each tree node on it.
  NodeId gap(Span span) {
    Cell& cell = cells_[span.begin][span.width() - 1];
    return cell.any != kNoNode ? cell.any : unite(cell);
  }
  // The node for a variable on a finished tree node: its own edges, and those of its span.
  NodeId variable(uint32_t tree_node);

  // Adds to the span or tree node that is being matched.
  void add_edge(std::span<const Rule> rules, std::span<const NodeId> tails) {
    pending_.add_edge(rules, tails);
  }

  // Calls match_span(span) and match_tree_node(node), so that tails come before their heads:
  // by falling start, then rising end, and on one span, its own edges before the tree's.
  template <class MatchSpan, class MatchTreeNode>
  void fill(MatchSpan match_span, MatchTreeNode match_tree_node) {
    for (uint32_t begin = cells_.size(); begin-- > 0;) {
      for (Cell& cell : cells_[begin]) {
        if (cell.span.width() <= max_span_) {
          match_span(cell.span);
          cell.own = pending_.commit(forest_, place(Place::kSpan, cell.span));
        }
        for (uint32_t node = cell.chain_start; node < cell.chain_start + cell.chain_size; ++node) {
          match_tree_node(node);
          close_tree_node(node, cell);
        }
      }
    }
  }

  // The node of the group's full derivations: pieces joined by `first` (S → X) and `next`
  // (S → S X), or for tree models alone, the root.
  NodeId whole(const Rule& first, const Rule& next);

  // Makes the tree's nodes sites too. Call it before fill().
  void add_tree();

 private:
  struct Cell {
    Span span;
    NodeId own = kNoNode, any = kNoNode;
    uint32_t chain_start = 0, chain_size = 0;  // its tree nodes, which post-order keeps together
  };
  struct TreeSite {
    Cell* cell = nullptr;
    NodeId own = kNoNode, any = kNoNode;
  };

  Place place(Place::Role role, Span span, int tree_node = kNoTreeNode) const;
  void close_tree_node(uint32_t node, Cell& cell);
  NodeId unite(Cell& cell);
  NodeId unite(std::span<const NodeId> nodes, Place place);

  Forest& forest_;
  int group_;
  uint32_t max_span_;
  std::vector<std::vector<Cell>> cells_;  // by start: each span within max_span, then the tree's
  std::vector<TreeSite> tree_sites_;
  PendingNode pending_, links_;
};

}  // namespace jointdec
