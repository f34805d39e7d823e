#include "models/chart.h"

namespace jointdec {

Chart::Chart(Forest& forest, int group, uint32_t max_span, const Vocabulary& labels)
    : forest_(forest),
      group_(group),
      max_span_(max_span),
      labels_(labels),
      cells_(forest.context->source.size()),
      has_rule_for_word_(cells_.size()) {
  for (uint32_t begin = 0; begin < cells_.size(); ++begin) {
    cells_[begin].resize(std::min<size_t>(max_span, cells_.size() - begin));
    uint32_t end = begin;
    for (Site& cell : cells_[begin]) cell.span = {begin, ++end};
  }
}

void Chart::add_tree() {
  const Tree& tree = forest_.context->tree;
  tree_sites_.resize(tree.nodes.size());
  for (uint32_t node = 0; node < tree.nodes.size(); ++node) {
    if (tree.nodes[node].is_leaf()) continue;
    const Span span = tree_sites_[node].span = tree.nodes[node].span;
    tree_sites_[node].tree_node = node;
    std::vector<Site>& row = cells_[span.begin];
    const bool wide = span.width() > max_span_;
    if (wide && (row.empty() || row.back().span != span)) row.emplace_back().span = span;
    Site& cell = wide ? row.back() : row[span.width() - 1];
    if (cell.chain_size++ == 0) cell.chain_start = node;
  }
}

Place Chart::place(Place::Role role, const Site& site, Label label) const {
  std::string_view name = labels_[label].substr(label < std::size(kBuiltInLabels));
  if (site.tree_node != kNoTreeNode && label == kNoLabel) {
    name = forest_.context->tree.nodes[site.tree_node].label;
  }
  return {role, site.span, group_, site.tree_node, std::string(name)};
}

bool Chart::find_tails(const RuleGroup& group, std::span<Site* const> tails) {
  tails_.resize(tails.size());
  for (size_t at = 0; at < tails.size(); ++at) {
    if ((tails_[at] = node(*tails[at], group.tails[at])) == kNoNode) return false;
  }
  return true;
}

bool Chart::can_meet(std::span<const RuleGroup> groups, std::span<Site* const> tails) {
  return std::ranges::any_of(groups, [&](auto& group) { return find_tails(group, tails); });
}

void Chart::add_edges(std::span<const RuleGroup> groups, std::span<Site* const> tails) {
  if (!pruner_) {
    for (const RuleGroup& group : groups) {
      if (find_tails(group, tails)) add_labelled(group, tails_);
    }
    return;
  }
  double best_tails = 0;  // of any label
  for (Site* tail : tails) best_tails += pruner_->inside(node(*tail));
  for (const RuleGroup& group : groups) {
    if (pruner_->admits(group.head, group.estimate + best_tails) && find_tails(group, tails)) {
      pruner_->offer(group, tails_);
    }
  }
}

void Chart::add_labelled(const RuleGroup& group, std::span<const NodeId> tails) {
  check_forest_size(++labelled_edges_, 0);
  pending_by_label_.resize(labels_.size());
  PendingNode& head = pending_by_label_[group.head];
  if (head.empty()) pending_labels_.push_back(group.head);
  head.add_edge({group.rules, group.rule_count}, tails);
}

void Chart::close(Site& site, Place::Role role) {
  if (pruner_)
    pruner_->flush([&](const RuleGroup& group, auto tails) { add_labelled(group, tails); });
  if (!pending_.empty()) site.unlabelled = pending_.commit(forest_, place(role, site, kNoLabel));
  if (pending_labels_.empty()) return;
  std::ranges::sort(pending_labels_);
  site.first_labelled = labelled_.size();
  site.labelled_count = pending_labels_.size();
  for (Label label : pending_labels_) {
    labelled_.push_back(
        {label, pending_by_label_[label].commit(forest_, place(role, site, label))});
  }
  pending_labels_.clear();
}

NodeId Chart::find_fitting(Site& site, Label asked) {
  if (asked == kNoLabel) return node(site);
  const NodeId found = unite(site, asked);
  site.fitting.add(asked, found);
  return found;
}

void Chart::gather(const Site& site, Label asked) {
  if (site.unlabelled != kNoNode) gathered_.push_back(site.unlabelled);
  auto own = std::span(labelled_).subspan(site.first_labelled, site.labelled_count);
  if (asked != kNoLabel && asked != all_but(asked)) {
    own = std::ranges::equal_range(own, asked, {}, &Labelled::label);
  }
  for (const auto [label, node] : own) {
    if (fits(label, asked)) gathered_.push_back(node);
  }
}

NodeId Chart::unite(Site& site, Label asked) {
  gathered_.clear();
  if (site.cell) gather(*site.cell, asked);
  gather(site, asked);
  for (uint32_t i = 0; i < site.chain_size; ++i) gather(tree_sites_[site.chain_start + i], asked);
  const bool by_exclusion = asked == all_but(asked);
  // A site without labelled edges has nothing to exclude, so the union of all its edges is reused.
  if (gathered_.size() > 1 && by_exclusion && site.labelled_count == 0) return node(site);
  return link_gathered(site, by_exclusion ? kNoLabel : asked);
}

NodeId Chart::link_gathered(const Site& site, Label label) {
  if (gathered_.size() <= 1) return gathered_.empty() ? kNoNode : gathered_[0];
  for (const NodeId& node : gathered_) links_.add_edge({&link_rule(), 1}, {&node, 1});
  return links_.commit(forest_, place(Place::kUnion, site, label));
}

NodeId Chart::glue_piece(Site& cell) {
  const auto labelled = std::span(labelled_).subspan(cell.first_labelled, cell.labelled_count);
  if (glue_labels_ && !glue_labels_->empty()) {
    gathered_.assign(cell.unlabelled != kNoNode, cell.unlabelled);
    for (const auto [label, node] : labelled) {
      if (std::ranges::binary_search(*glue_labels_, label)) gathered_.push_back(node);
    }
    return link_gathered(cell, kNoLabel);
  }
  // The glue lays pieces in order itself, and would count a straight join's derivations again.
  const bool has_straight_join = !labelled.empty() && labelled[0].label == kStraightJoin;
  return has_straight_join ? node(cell, all_but(kStraightJoin)) : node(cell);
}

NodeId Chart::whole(const Rule& first, const Rule& next) {
  if (max_span_ == 0) return node(tree_sites_.back());
  std::vector<std::vector<Site*>> pieces(cells_.size() + 1);  // by end
  for (std::vector<Site>& row : cells_) {
    for (Site& cell : row) {
      if (cell.has_edges()) pieces[cell.span.end].push_back(&cell);
    }
  }
  std::vector<NodeId> prefixes(pieces.size(), kNoNode);
  for (uint32_t end = 1; end < pieces.size(); ++end) {
    for (Site* piece : pieces[end]) {
      const NodeId tails[] = {prefixes[piece->span.begin], glue_piece(*piece)};
      if (tails[1] == kNoNode || (piece->span.begin > 0 && tails[0] == kNoNode)) continue;
      if (piece->span.begin == 0) {
        pending_.add_edge({&first, 1}, std::span(tails).last(1));
      } else {
        pending_.add_edge({&next, 1}, tails);
      }
    }
    if (pending_.empty()) continue;
    prefixes[end] = pending_.commit(forest_, {Place::kGlue, {0, end}, group_, kNoTreeNode, "S"});
  }
  return prefixes.back();
}

}  // namespace jointdec
