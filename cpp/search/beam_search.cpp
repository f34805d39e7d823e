#include "search/beam_search.h"

#include <algorithm>

namespace jointdec {
namespace {

constexpr size_t kSmallForestRules = 100;

// queue_rule skips a rule whose upper bound lies below the floor. These bounds are heuristic, and
// are in units of the LM's weight. The junctions between a rule and its tails are assumed to add
// at most this much to the tails' own estimates.
constexpr double kMaxJunctionGain = 0.4, kMaxJunctionGainPerGap = 0.75;
// A rule's first and last words are assumed to gain at most this much from their surroundings.
constexpr double kMaxBoundaryGain = 1.1;
// If a cell only repeats the LM state of a better hypothesis, its successors mostly do so too.
// Their priority falls by this many LM weights.
constexpr double kRepeatPenalty = 0.5;

// The one or two words of `target` from `at` on, going left if `step` is -1 and right if it is 1.
End words_from(std::span<const Symbol> target, size_t at, int step) {
  const size_t next = at + step;
  const bool two = next < target.size() && symbol::is_word(target[next]);
  return {symbol::id(target[at]), two ? symbol::id(target[next]) : kNoWord};
}

}  // namespace

bool is_small(const Forest& forest) {
  size_t rules = 0;
  return std::ranges::all_of(forest.edges, [&](const Forest::Bundle& edge) {
    return (rules += edge.rule_count) <= kSmallForestRules;
  });
}

BeamSearch::BeamSearch(const RunNames& run, const LanguageModels& lms, uint32_t pop_limit)
    : lm_(lms.words.get()),
      class_lm_(lms.classes.get()),
      pop_limit_(pop_limit),
      word_weight_(run.weight(run.lm)),
      class_weight_(run.weight(run.class_lm)),
      oov_weight_(run.weight(run.lm_oov)),
      lm_weight_(std::max(word_weight_, 0.0) + std::max(class_weight_, 0.0)),
      states_(class_lm_ ? 2 : 1) {
  if (pop_limit == 0 || lm_weight_ <= 0) return;
  junctions_.emplace(*lm_, word_weight_, class_lm_, class_weight_);
  surroundings_.emplace(*lm_, *junctions_, lm_weight_);
}

void BeamSearch::run(const Forest& forest, Breadth breadth, const Stop& stop) {
  forest_ = &forest;
  stop_ = &stop;
  context_ = forest.context;
  breadth_ = junctions_ && !is_small(forest) ? breadth : kFull;
  const uint32_t max_arity = std::ranges::max(forest.edges, {}, &Forest::Bundle::arity).arity;
  right_rows_.resize(max_arity);
  chosen_.resize(max_arity);
  tail_items_.resize(max_arity);
  tail_states_.resize(max_arity);
  items_.clear();
  states_.clear();

  Budget full;
  if (pop_limit_ > 0) full.pops = pop_limit_;
  if (junctions_) {
    full.hypotheses = Beams::kMaxSize;
    surroundings_->guess(forest);
    beams_.reset(forest, &*junctions_, &*surroundings_);
  } else {
    beams_.reset(forest, nullptr, nullptr);
  }
  budgets_.plan(forest, pop_limit_, lm_weight_);
  for (NodeId node = 0; node < forest.goal(); ++node) {
    if (!budgets_.leads_to_goal(node)) continue;
    const Budget budget = breadth_ == kNarrow ? budgets_[node] : full;
    if (budget.pops > 0) fill_beam(node, budget);
  }
  fill_beam(forest.goal(), Budget());
}

Hypergraph BeamSearch::graph(HypergraphBuilder::Pruning pruning) const {
  return items_.build(items_.node_count() - 1, context_, lm_ != nullptr, pruning);
}

LanguageModel::Boundaries BeamSearch::boundaries_of(std::span<const NodeId> tails) const {
  if (place_->role < Place::kGlue || !lm_) return {};
  const bool begun = !tails.empty() && context_->places[tails[0]].role == Place::kGlue;
  return {!begun, place_->role == Place::kGoal};
}

// Estimates what the LM will add when a hypothesis of the current node, with these first and last
// words, meets the words around its span.
inline float BeamSearch::boundary_gain(WordId first, WordId last) {
  if (!surroundings_) return 0;
  float gain = 0;
  if (first != kNoWord && place_->role < Place::kGlue) {
    gain += surroundings_->gain(kLeft, place_->span.begin, first);
  }
  if (last != kNoWord) gain += surroundings_->gain(kRight, place_->span.end, last);
  return gain;
}

inline float BeamSearch::boundary_gain(const Rule& rule) {
  auto word = [](Symbol part) { return symbol::is_word(part) ? symbol::id(part) : kNoWord; };
  const std::span<const Symbol> target = rule.lm_target();
  return target.empty() ? 0 : boundary_gain(word(target.front()), word(target.back()));
}

// The row for the left side of the gap at target[at], which must not directly follow another gap.
inline Beams::Row BeamSearch::left_row(std::span<const Symbol> target, size_t at, NodeId tail,
                                       bool begins) {
  if (at > 0) return beams_.beside_words(tail, kLeft, words_from(target, at - 1, -1));
  if (begins) return beams_.beside_words(tail, kLeft, {lm_->begin_sentence(), kNoWord});
  if (place_->role >= Place::kGlue) return Beams::kZeros;
  return beams_.beside_surroundings(tail, kLeft, place_->span.begin);
}

// Calls visit(gap number, position in the target, tail, row for its right side) for each gap of the
// rule, from the last one back to number `down_to`.
template <class Visit>
void BeamSearch::visit_gaps(const Rule& rule, std::span<const NodeId> tails, uint32_t down_to,
                            Visit visit) {
  const std::span<const Symbol> target = rule.lm_target();
  Beams::Row right = Beams::kZeros;
  for (size_t at = target.size(), gap = tails.size(); gap > down_to;) {
    if (symbol::is_word(target[--at])) continue;
    const NodeId tail = tails[symbol::id(target[at])];
    if (at + 1 == target.size()) {
      right = beams_.beside_surroundings(tail, kRight, place_->span.end);
    } else if (symbol::is_word(target[at + 1])) {
      right = beams_.beside_words(tail, kRight, words_from(target, at + 1, 1));
    } else {
      right = beams_.before_gap(tail, tails[symbol::id(target[at + 1])], right);
    }
    visit(--gap, at, tail, right);
  }
}

void BeamSearch::fill_beam(NodeId node, const Budget& budget) {
  node_ = node;
  place_ = &context_->places[node];
  first_item_ = items_.node_count();
  items_by_state_.clear();
  new_hypotheses_.clear();
  if (place_->role == Place::kUnion && breadth_ == kNarrow) {
    merge_links(budget.pop_width);
  } else {
    queue_rules(budget);
    double floor = -kInfinity;
    for (uint32_t left = budget.pops; left > 0 && !heap_.empty(); --left) {
      stop_->check();
      floor = std::max(floor, pop(floor) - budget.pop_width);
      if (!heap_.empty() && heap_.front().priority < floor) break;
    }
  }
  keep_best(budget);
  states_.keep_only(beams_[node] | std::views::transform(&Beams::Hypothesis::states));
}

// A link changes no hypothesis, so a union needs neither the queue nor the LM.
void BeamSearch::merge_links(double width) {
  auto beam_of = [&](EdgeId id) { return beams_[forest_->tails(forest_->edges[id])[0]]; };
  double floor = -kInfinity;
  for (EdgeId id : forest_->incoming(node_)) {
    if (!beam_of(id).empty()) floor = std::max(floor, beam_of(id)[0].estimate() - width);
  }
  for (EdgeId id : forest_->incoming(node_)) {
    for (const Beams::Hypothesis& tail : beam_of(id)) {
      if (tail.estimate() < floor) break;
      Beams::Hypothesis& merged =
          hypothesis_for(states_.key(tail.states), tail.states, tail.first, tail.last);
      merged.score = std::max(merged.score, tail.score);
      items_.add_edge(merged.item, forest_->edges[id].rules, 0, {}, {&tail.item, 1});
    }
  }
}

// Queues the best cell of each rule that the budget may reach.
void BeamSearch::queue_rules(const Budget& budget) {
  heap_.clear();
  cells_.clear();
  choices_.clear();
  ready_edges_.clear();
  for (EdgeId id : forest_->incoming(node_)) {
    const Forest::Bundle& edge = forest_->edges[id];
    const std::span<const NodeId> tails = forest_->tails(edge);
    if (std::ranges::any_of(tails, [&](NodeId tail) { return beams_[tail].empty(); })) continue;
    ReadyEdge ready{id, 0, (kMaxJunctionGain + kMaxJunctionGainPerGap * edge.arity) * lm_weight_};
    for (NodeId tail : tails) {
      ready.tail_scores += beams_[tail][0].score;
      ready.max_gain += beams_[tail][0].boundary_gain;
    }
    ready.bound = ready.tail_scores + ready.max_gain + edge.rules->estimate();
    ready_edges_.push_back(ready);
    // The likeliest edge goes first, to raise the floor for the rest.
    if (ready.bound > ready_edges_[0].bound) std::swap(ready_edges_[0], ready_edges_.back());
  }
  floor_.reset(budget);
  // For the same reason, each edge's best rule goes before any second best.
  size_t open = 0;
  for (const ReadyEdge& ready : ready_edges_) {
    const Forest::Bundle& edge = forest_->edges[ready.edge];
    if (!queue_rule(ready, 0) || edge.rule_count == 1) continue;
    __builtin_prefetch(&edge.rules[1].symbols);
    __builtin_prefetch(edge.rules->symbols + 2 * edge.rules->size + 4);
    ready_edges_[open++] = ready;
  }
  for (const ReadyEdge& ready : std::span(ready_edges_).first(open)) {
    stop_->check();
    if (cells_.size() > limits::kEdges) HypergraphBuilder::fail_too_large();
    const uint32_t count = forest_->edges[ready.edge].rule_count;
    for (uint32_t index = 1; index < count && queue_rule(ready, index);) ++index;
  }
  const auto floor = static_cast<float>(floor_.value());
  std::erase_if(heap_, [&](Queued queued) { return queued.priority < floor; });
  std::make_heap(heap_.begin(), heap_.end());
}

// Queues the best cell of one rule, unless it lies below the floor. Cheap upper bounds are tried
// before the full estimate. Returns false if the edge's later rules, which are worse, can be
// skipped.
inline bool BeamSearch::queue_rule(const ReadyEdge& ready, uint32_t index) {
  const double floor = floor_.value();
  const Forest::Bundle& edge = forest_->edges[ready.edge];
  const Rule& rule = edge.rules[index];
  double score = ready.tail_scores + rule.estimate();
  if (score + ready.max_gain + kMaxBoundaryGain * lm_weight_ < floor) return false;
  if (index + 2 < edge.rule_count) {
    __builtin_prefetch(edge.rules[index + 1].lm_target().data());
    __builtin_prefetch(&edge.rules[index + 2].symbols);
  }
  score += boundary_gain(rule);
  if (score + ready.max_gain < floor) return true;
  if (junctions_) {
    const std::span<const Symbol> target = rule.lm_target();
    const std::span<const NodeId> tails = forest_->tails(edge);
    const bool begins = boundaries_of(tails).begin;
    visit_gaps(rule, tails, 0, [&](uint32_t, size_t at, NodeId tail, Beams::Row right) {
      if (at > 0 && !symbol::is_word(target[at - 1])) return;
      score += beams_.best_fit({tail, left_row(target, at, tail, begins), right});
    });
  }
  if (score < floor) return true;
  floor_.raise(score);
  heap_.push_back({static_cast<float>(score), static_cast<uint32_t>(cells_.size())});
  cells_.push_back({ready.edge, index, 0, 0, Beams::kNone});
  return true;
}

void BeamSearch::Filling::append(End its_first, End its_last) {
  if (its_first.outer == kNoWord) return;
  if (first.outer == kNoWord) {
    first = its_first;
  } else if (first.inner == kNoWord) {
    first.inner = its_first.outer;
  }
  last = {its_last.outer, its_last.inner == kNoWord ? last.outer : its_last.inner};
}

// Picks a hypothesis for each gap of the cell. Their items and LM states are left in tail_items_
// and tail_states_, and their indices in chosen_ and at the end of choices_.
BeamSearch::Filling BeamSearch::fill_gaps(const Cell& cell, LanguageModel::Boundaries boundaries) {
  const Forest::Bundle& edge = forest_->edges[cell.edge];
  const std::span<const NodeId> tails = forest_->tails(edge);
  const std::span<const Symbol> target = edge.rules[cell.rule].lm_target();
  visit_gaps(edge.rules[cell.rule], tails, cell.gap,
             [&](uint32_t gap, size_t, NodeId, Beams::Row right) { right_rows_[gap] = right; });
  Filling filling;
  End before;
  for (uint32_t at = 0, gap = 0; at < target.size(); ++at) {
    const uint32_t id = symbol::id(target[at]);
    if (symbol::is_word(target[at])) {
      filling.append({id, kNoWord}, {id, kNoWord});
      continue;
    }
    const NodeId tail = tails[id];
    if (gap < cell.gap) {
      chosen_[gap].index = choices_[cell.earlier_choices + gap];
    } else {
      const Beams::Row left = at > 0 && !symbol::is_word(target[at - 1])
                                  ? beams_.beside_words(tail, kLeft, before)
                                  : left_row(target, at, tail, boundaries.begin);
      const uint32_t choice = gap == cell.gap ? cell.choice : Beams::kNone;
      chosen_[gap] = beams_.choose({tail, left, right_rows_[gap]}, choice);
    }
    choices_.push_back(chosen_[gap++].index);
    const Beams::Hypothesis& hypothesis = beams_[tail][choices_.back()];
    filling.tail_scores += hypothesis.score;
    filling.append(hypothesis.first, hypothesis.last);
    before = hypothesis.last;
    tail_items_[id] = hypothesis.item;
    tail_states_[id] = states_[hypothesis.states];
  }
  return filling;
}

// Scores the best queued cell with the LM, and queues those of its successors that lie above
// `floor`. Returns the cell's score plus its boundary gain.
double BeamSearch::pop(double floor) {
  std::pop_heap(heap_.begin(), heap_.end());
  const Queued queued = heap_.back();
  heap_.pop_back();
  const Cell cell = cells_[queued.cell];
  const Forest::Bundle& edge = forest_->edges[cell.edge];
  const Rule& rule = edge.rules[cell.rule];
  const LanguageModel::Boundaries boundaries = boundaries_of(forest_->tails(edge));
  LmState* joined = states_[states_.spare()];
  const uint32_t own_choices = choices_.size();
  const Filling filling = fill_gaps(cell, boundaries);

  LmScores lm;
  uint64_t state = 0;
  if (lm_) {
    lm.words = lm_->join(rule.lm_target(), tail_states_.data(), boundaries, joined[0]);
    if (class_lm_) {
      for (uint32_t tail = 0; tail < edge.arity; ++tail) ++tail_states_[tail];
      lm.classes = class_lm_->join(rule.lm_target(), tail_states_.data(), boundaries, joined[1]);
    }
    if (!boundaries.end) state = states_.seal_spare();
  }
  Beams::Hypothesis& hypothesis =
      hypothesis_for(state, states_.spare(), filling.first, filling.last);
  const double own =
      rule.score + oov_weight_ * rule.lm_oov + word_weight_ * lm.words + class_weight_ * lm.classes;
  items_.add_edge(hypothesis.item, &rule, own, lm, {tail_items_.data(), edge.arity});

  const double score = own + filling.tail_scores, estimate = score + hypothesis.boundary_gain;
  double priority = (estimate + queued.priority) / 2;
  if (score <= hypothesis.score && junctions_) priority -= kRepeatPenalty * lm_weight_;
  hypothesis.score = std::max(hypothesis.score, score);
  for (uint32_t gap = cell.gap; gap < edge.arity; ++gap) {
    const auto [index, next, step] = chosen_[gap];
    if (next == Beams::kNone || priority + step < floor) continue;
    heap_.push_back({static_cast<float>(priority + step), static_cast<uint32_t>(cells_.size())});
    std::push_heap(heap_.begin(), heap_.end());
    cells_.push_back({cell.edge, cell.rule, own_choices, gap, next});
  }
  return estimate;
}

// Finds the current node's hypothesis whose LM states have this key, or adds it as the next item.
Beams::Hypothesis& BeamSearch::hypothesis_for(uint64_t key, StatePool::Slot states, End first,
                                              End last) {
  const NodeId unused = items_.node_count(), item = items_by_state_.insert(key, unused);
  if (item == unused) {
    items_.add_node(node_);
    new_hypotheses_.push_back(
        {-kInfinity, item, states, boundary_gain(first.outer, last.outer), first, last});
    if (states == states_.spare()) states_.take_spare();
  }
  return new_hypotheses_[item - first_item_];
}

void BeamSearch::keep_best(const Budget& budget) {
  using Hypothesis = Beams::Hypothesis;
  if (new_hypotheses_.empty()) return;
  const double best = std::ranges::max(new_hypotheses_, {}, &Hypothesis::estimate).estimate();
  std::erase_if(new_hypotheses_,
                [&](const Hypothesis& one) { return one.estimate() < best - budget.beam_width; });
  std::ranges::sort(new_hypotheses_, {},
                    [](const Hypothesis& one) { return std::pair(-one.estimate(), one.item); });
  beams_.set(node_, std::span(new_hypotheses_)
                        .first(std::min<size_t>(new_hypotheses_.size(), budget.hypotheses)));
}

}  // namespace jointdec
