#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/hash_index.h"
#include "base/stop.h"
#include "forest/forest.h"
#include "forest/hypergraph_builder.h"
#include "search/beams.h"
#include "search/budget.h"

namespace jointdec {

// Whether a forest has so few rules that pruning it by score would save no time worth having.
bool is_small(const Forest& forest);

// Intersects a forest with a language model, by cube pruning that looks ahead: docs/search.md has
// the method. Hypotheses with equal LM states merge, and keep all their incoming edges. One thread
// reuses it for sentence after sentence.
class BeamSearch {
 public:
  // A pop limit of 0 means no limit, and makes the search exact.
  BeamSearch(const RunNames& run, const LanguageModels& lms, uint32_t pop_limit);

  // A narrow search spends less than the pop limit where more is unlikely to change the best
  // translation. A full one uses it up.
  enum Breadth { kNarrow, kFull };
  void run(const Forest& forest, Breadth breadth, const Stop& stop);
  // The breadth that the last run really used: a small forest is always searched in full.
  Breadth breadth() const { return breadth_; }

  // For each node of the last forest, how far its best derivation is estimated to lie below the
  // best.
  std::span<const double> slacks() const { return budgets_.slacks(); }
  // The summed weights of the language models, which are the unit of the estimates' errors.
  double lm_weight() const { return lm_weight_; }

  // The search graph of the last run.
  Hypergraph graph(HypergraphBuilder::Pruning pruning) const;
  // Drops the reference to the last sentence, so that its rules can be freed.
  void release() { context_.reset(); }

 private:
  // A cell of cube pruning: one rule of an edge and a hypothesis for each gap, not yet scored by
  // the LM. Gaps are numbered in target order. Those before `gap` keep the hypotheses of the
  // predecessor cell, which start at choices_[earlier_choices]. `gap` itself takes hypothesis
  // `choice`, and later gaps take the one that fits best. So each cell has exactly one predecessor.
  struct Cell {
    EdgeId edge;
    uint32_t rule, earlier_choices, gap, choice;
  };
  struct Queued {
    float priority;
    uint32_t cell;
    bool operator<(const Queued& other) const { return priority < other.priority; }
  };
  // An edge whose tails all have hypotheses.
  struct ReadyEdge {
    EdgeId edge;
    // The summed scores of the tails' best hypotheses, and an upper bound on what the LM adds to
    // them.
    double tail_scores, max_gain;
    double bound = 0;  // both of these, and the estimate of its best rule
  };
  // The phrase that a cell spells, before the LM scores it: its tails' scores and its end words.
  struct Filling {
    double tail_scores = 0;
    End first, last;
    void append(End its_first, End its_last);
  };

  void fill_beam(NodeId node, const Budget& budget);
  void merge_links(double width);
  void queue_rules(const Budget& budget);
  bool queue_rule(const ReadyEdge& ready, uint32_t index);
  double pop(double floor);
  Filling fill_gaps(const Cell& cell, LanguageModel::Boundaries boundaries);
  Beams::Hypothesis& hypothesis_for(uint64_t key, StatePool::Slot states, End first, End last);
  void keep_best(const Budget& budget);

  LanguageModel::Boundaries boundaries_of(std::span<const NodeId> tails) const;
  float boundary_gain(WordId first, WordId last);
  float boundary_gain(const Rule& rule);
  Beams::Row left_row(std::span<const Symbol> target, size_t at, NodeId tail, bool begins);
  template <class Visit>
  void visit_gaps(const Rule& rule, std::span<const NodeId> tails, uint32_t down_to, Visit visit);

  const LanguageModel *const lm_, *const class_lm_;  // or null
  const uint32_t pop_limit_;
  const double word_weight_, class_weight_, oov_weight_;
  const double lm_weight_;  // of both models, as the unit of the search's widths
  // These two are empty if the search is exact, or the LM does not count.
  std::optional<Junctions> junctions_;
  std::optional<Surroundings> surroundings_;

  // The state of the current sentence.
  const Forest* forest_ = nullptr;
  const Stop* stop_ = nullptr;
  std::shared_ptr<const ForestContext> context_;
  Breadth breadth_ = kFull;
  Budgets budgets_;
  HypergraphBuilder items_;  // An item is a hypothesis's node in the search graph.
  StatePool states_;
  Beams beams_;

  // The state of the current node.
  NodeId node_ = kNoNode, first_item_ = 0;
  const Place* place_ = nullptr;
  HashIndex items_by_state_;
  std::vector<Beams::Hypothesis> new_hypotheses_;  // by item
  std::vector<ReadyEdge> ready_edges_;
  Floor floor_;
  std::vector<Cell> cells_;
  std::vector<Queued> heap_;
  std::vector<uint32_t> choices_;

  // The state of the current cell.
  std::vector<Beams::Row> right_rows_;
  std::vector<Beams::Choice> chosen_;
  std::vector<NodeId> tail_items_;
  std::vector<const LmState*> tail_states_;
};

}  // namespace jointdec
