#include "search/beam_search.h"

#include <algorithm>
#include <cmath>

namespace jointdec {

void BeamSearch::run(const Forest& forest, const LanguageModel* lm, Limits limits,
                     const Stop& stop) {
  forest_ = &forest;
  lm_ = lm;
  stop_ = &stop;
  context_ = forest.context;
  const RunNames& run = *context_->run;
  lm_weight_ = run.weight(run.lm);
  oov_weight_ = run.weight(run.lm_oov);
  guide_cut_ = false;
  max_arity_ = std::ranges::max(forest.edges, {}, &Forest::Bundle::arity).arity;
  tail_items_.resize(max_arity_);
  tail_states_.resize(max_arity_);
  join_.assign(forest.edges.size(), 0);
  edge_loss_.resize(forest.edges.size());
  best_.resize(forest.node_count());

  for (NodeId node = 0; node < forest.node_count(); ++node) {
    best_[node] = -kInfinity;
    for (EdgeId id : forest.incoming(node)) {
      double score = forest.edges[id].rules->estimate();
      for (NodeId tail : forest.tails(forest.edges[id])) score += best_[tail];
      edge_loss_[id] = score;
      best_[node] = std::max(best_[node], score);
    }
  }
  update_slack();
  pass(limits.pops > 0 ? limits.pops : UINT32_MAX, kInfinity, 0);
}

void BeamSearch::update_slack() {
  const Forest& forest = *forest_;
  slack_.assign(forest.node_count(), kInfinity);
  slack_[forest.goal()] = 0;
  for (NodeId node = forest.node_count(); node-- > 0;) {
    if (slack_[node] == kInfinity) continue;
    for (EdgeId id : forest.incoming(node)) {
      const double loss = node == forest.goal() ? 0 : float(best_[node]) - edge_loss_[id];
      for (NodeId tail : forest.tails(forest.edges[id])) {
        slack_[tail] = std::min(slack_[tail], slack_[node] + loss);
      }
    }
  }
}

void BeamSearch::pass(uint32_t pops, double width, double slack_factor) {
  items_.clear();
  hypotheses_.clear();
  beams_.assign(forest_->node_count(), {});
  for (NodeId node = 0; node < forest_->goal(); ++node) {
    const double own_width = width - slack_factor * slack_[node];
    if (slack_[node] < kInfinity && own_width >= 0) fill_beam(node, pops, own_width);
  }
  fill_beam(forest_->goal(), UINT32_MAX, kInfinity);
}

void BeamSearch::fill_beam(NodeId node, uint32_t pops, double width) {
  const Forest& forest = *forest_;
  heap_.clear();
  ranks_.assign(max_arity_ + 1, 0);  // the corners all share these
  for (EdgeId id : forest.incoming(node)) {
    double score = forest.edges[id].rules->estimate() + join_[id];
    for (NodeId tail : forest.tails(forest.edges[id])) {
      score += beams_[tail].size > 0 ? hypotheses_[beams_[tail].first].score : -kInfinity;
    }
    edge_loss_[id] = score;
    if (score > -kInfinity) heap_.push_back({static_cast<float>(score), id, 0});
  }
  std::make_heap(heap_.begin(), heap_.end());

  const NodeId first_item = items_.node_count();
  items_by_state_.clear();
  double best = -kInfinity;
  for (; pops > 0 && !heap_.empty() && heap_.front().priority >= best - width; --pops) {
    stop_->check();
    std::pop_heap(heap_.begin(), heap_.end());
    const Cell cell = heap_.back();
    heap_.pop_back();
    const double score = score_cell(node, cell, first_item);
    best = std::max(best, score);
    push_successors(cell, (score + cell.priority) / 2, best - width);
  }
  best_[node] = best;

  beams_[node] = {static_cast<uint32_t>(hypotheses_.size()), items_.node_count() - first_item};
  for (NodeId item = first_item; item < items_.node_count(); ++item) {
    hypotheses_.push_back({items_.best(item), item});
  }
  std::sort(hypotheses_.begin() + beams_[node].first, hypotheses_.end(),
            [](const Hypothesis& a, const Hypothesis& b) { return a.score > b.score; });
}

double BeamSearch::score_cell(NodeId node, const Cell& cell, NodeId first_item) {
  const Forest::Bundle& edge = forest_->edges[cell.edge];
  const std::span<const NodeId> tails = forest_->tails(edge);
  const uint32_t* ranks = &ranks_[cell.first_rank];
  const Rule& rule = edge.rules[ranks[0]];
  double tail_scores = 0;
  const NodeId fresh = items_.node_count();
  if (states_.size() <= fresh) states_.resize(fresh + 1024);
  for (uint32_t i = 0; i < edge.arity; ++i) {
    const Hypothesis& tail = hypotheses_[beams_[tails[i]].first + ranks[i + 1]];
    tail_scores += tail.score;
    tail_items_[i] = tail.item;
    tail_states_[i] = &states_[tail.item];
  }

  float lm = 0;
  uint64_t hash = 0;
  if (lm_) {
    const Place::Role role = context_->places[node].role;
    const bool begin =
        role >= Place::kGlue && (tails.empty() || context_->places[tails[0]].role != Place::kGlue);
    const bool end = role == Place::kGoal;
    lm = lm_->join(rule.lm_target(), tail_states_.data(), {begin, end}, states_[fresh]);
    if (!end) hash = hash_of(states_[fresh]);
  }
  const NodeId item = items_by_state_.insert(hash, fresh);
  if (item == fresh) items_.add_node(node);
  const double own = rule.score + oov_weight_ * rule.lm_oov + lm_weight_ * lm;
  items_.add_edge(item, &rule, own, lm, {tail_items_.data(), edge.arity});
  (void)first_item;
  return own + tail_scores;
}

void BeamSearch::push_successors(const Cell& cell, double priority, double floor) {
  const Forest::Bundle& edge = forest_->edges[cell.edge];
  const std::span<const NodeId> tails = forest_->tails(edge);
  for (uint32_t raised = edge.arity + 1; raised-- > 0;) {
    const uint32_t rank = ranks_[cell.first_rank + raised];
    double step = -kInfinity;
    if (raised == 0) {
      if (rank + 1 < edge.rule_count) {
        step = edge.rules[rank + 1].estimate() - edge.rules[rank].estimate();
      }
    } else if (const Beam beam = beams_[tails[raised - 1]]; rank + 1 < beam.size) {
      step = hypotheses_[beam.first + rank + 1].score - hypotheses_[beam.first + rank].score;
    }
    if (priority + step > floor) {
      heap_.push_back(
          {static_cast<float>(priority + step), cell.edge, static_cast<uint32_t>(ranks_.size())});
      std::push_heap(heap_.begin(), heap_.end());
      for (uint32_t i = 0; i <= edge.arity; ++i) {
        ranks_.push_back(ranks_[cell.first_rank + i] + (i == raised));
      }
    }
    if (rank > 0) break;
  }
}

Hypergraph BeamSearch::graph(HypergraphBuilder::Pruning pruning) const {
  return items_.build(items_.node_count() - 1, context_, lm_ != nullptr, pruning);
}

}  // namespace jointdec
