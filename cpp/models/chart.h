#pragma once

#include <optional>
#include <span>
#include <vector>

#include "forest/forest.h"
#include "models/edge_pruner.h"
#include "models/label.h"

namespace jointdec {

// One group's nodes for one sentence. It alone knows which hyperedges a gap, a variable or the
// glue may take, and so how the group's models share them.
class Chart {
 public:
  // A span or a tree node. It has a node for each label that its own edges have. A gap gets the
  // union of the nodes that fit it, which is made when it is first asked for.
  class Site {
    friend Chart;

    Span span;
    int tree_node = kNoTreeNode;
    NodeId unlabelled = kNoNode, any = kNoNode;
    uint32_t first_labelled = 0, labelled_count = 0;  // in labelled_, by rising label
    // The tree nodes on a span form a unary chain, and so have consecutive numbers in post-order.
    uint32_t chain_start = 0, chain_size = 0;
    Site* cell = nullptr;  // a tree node's span
    NodesByLabel fitting;

    bool has_edges() const { return unlabelled != kNoNode || labelled_count > 0 || chain_size > 0; }
  };

  // Spans up to `max_span` words wide can have edges of their own; 0 is for tree models alone.
  Chart(Forest& forest, int group, uint32_t max_span, const Vocabulary& labels);

  // Whether a finished span has any hyperedge.
  bool covers(Span span) { return gap(span).has_edges(); }
  // A gap on a finished span takes its own edges, and those of each tree node on it.
  Site& gap(Span span) { return cells_[span.begin][span.width() - 1]; }
  // A variable on a finished tree node takes its own edges, and those of its span.
  Site& variable(uint32_t tree_node) {
    Site& site = tree_sites_[tree_node];
    return site.cell->chain_size == 1 ? *site.cell : site;
  }

  // The forest node that has all hyperedges which a gap or variable on this site may take, or only
  // those that fit the label `asked`. It is kNoNode if there are none.
  NodeId node(Site& site) {
    return site.any != kNoNode ? site.any : site.any = unite(site, kNoLabel);
  }
  NodeId node(Site& site, Label asked) {
    const std::optional<NodeId> known = site.fitting.find(asked);
    return known ? *known : find_fitting(site, asked);
  }

  // Each matcher notes, before fill(), the words that a rule of its own translates alone.
  void note_rule_for_word(uint32_t position) { has_rule_for_word_[position] = true; }
  bool has_rule_for_word(uint32_t position) const { return has_rule_for_word_[position]; }

  // In a strict chart, copies have their model's label, and the glue takes only the sorted
  // `glue_labels`, or every label if that is empty. A sentence may then have no derivation. Call it
  // before fill().
  void make_strict(std::vector<Label> glue_labels) { glue_labels_ = std::move(glue_labels); }
  bool is_strict() const { return glue_labels_.has_value(); }

  // These add to the span or tree node that is being matched.
  void add_edge(std::span<const Rule> rules, std::span<const NodeId> tails) {
    pending_.add_edge(rules, tails);
  }
  // Adds an edge for each group whose labels the tails can meet.
  void add_edges(std::span<const RuleGroup> groups, std::span<Site* const> tails);
  // Whether add_edges would find a group whose labels the tails can meet.
  bool can_meet(std::span<const RuleGroup> groups, std::span<Site* const> tails);

  // Calls match_span(span) and match_tree_node(node), so that tails come before their heads:
  // by falling start, then rising end, and on one span, its own edges before the tree's.
  template <class MatchSpan, class MatchTreeNode>
  void fill(MatchSpan match_span, MatchTreeNode match_tree_node) {
    for (uint32_t begin = cells_.size(); begin-- > 0;) {
      for (Site& cell : cells_[begin]) {
        if (cell.span.width() <= max_span_) {
          match_span(cell.span);
          close(cell, Place::kSpan);
        }
        for (uint32_t node = cell.chain_start; node < cell.chain_start + cell.chain_size; ++node) {
          match_tree_node(node);
          tree_sites_[node].cell = &cell;
          close(tree_sites_[node], Place::kTreeNode);
        }
      }
    }
  }

  // The node of the group's full derivations: pieces joined by `first` (S → X) and `next`
  // (S → S X), or for tree models alone, the root. It is kNoNode if there are none.
  NodeId whole(const Rule& first, const Rule& next);

  // Makes the tree's nodes sites too. Call it before fill().
  void add_tree();
  // Prunes the labelled edges of each site with an EdgePruner. Call it before fill().
  void limit_edges(uint32_t limit) { pruner_.emplace(forest_, limit); }

 private:
  struct Labelled {
    Label label;
    NodeId node;
  };

  Place place(Place::Role role, const Site& site, Label label) const;
  bool find_tails(const RuleGroup& group, std::span<Site* const> tails);
  void add_labelled(const RuleGroup& group, std::span<const NodeId> tails);
  void close(Site& site, Place::Role role);
  NodeId find_fitting(Site& site, Label asked);
  void gather(const Site& site, Label asked);
  NodeId unite(Site& site, Label asked);
  NodeId link_gathered(const Site& site, Label label);
  NodeId glue_piece(Site& cell);

  Forest& forest_;
  int group_;
  uint32_t max_span_;
  const Vocabulary& labels_;
  std::vector<std::vector<Site>> cells_;  // by start: each span within max_span, then the tree's
  std::vector<Site> tree_sites_;
  std::vector<Labelled> labelled_;
  std::vector<bool> has_rule_for_word_;
  std::optional<std::vector<Label>> glue_labels_;

  PendingNode pending_, links_;
  std::vector<PendingNode> pending_by_label_;
  std::vector<Label> pending_labels_;
  std::vector<NodeId> tails_, gathered_;
  std::optional<EdgePruner> pruner_;
  size_t labelled_edges_ = 0;
};

}  // namespace jointdec
