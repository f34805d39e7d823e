#pragma once

#include <memory>
#include <vector>

#include "base/hash_index.h"
#include "base/stop.h"
#include "forest/forest.h"
#include "forest/hypergraph_builder.h"
#include "search/language_model.h"

namespace jointdec {

// Intersects a forest with a language model, by cube pruning. Hypotheses with equal LM states
// merge, and keep all their incoming edges. One thread reuses it for sentence after sentence.
class BeamSearch {
 public:
  struct Limits {
    uint32_t pops;   // at each node; 0 is no limit, and makes the search exact
    bool use_guide;  // whether to stop early where the best derivations seem not to pass
  };

  // `lm` may be null.
  void run(const Forest& forest, const LanguageModel* lm, Limits limits, const Stop& stop);

  // The search graph of the last run.
  Hypergraph graph(HypergraphBuilder::Pruning pruning) const;
  // Whether the guide cut anything from it that the pop limit had room for.
  bool guide_cut() const { return guide_cut_; }
  // Lets go of the last forest.
  void release() { context_.reset(); }

 private:
  struct Hypothesis {
    double score;
    NodeId item;
  };
  struct Beam {
    uint32_t first = 0, size = 0;  // in hypotheses_, best first
  };
  // A choice of rule and of a hypothesis for each tail, which the LM has not scored yet.
  struct Cell {
    float priority;
    EdgeId edge;
    uint32_t first_rank;  // in ranks_: the rule's, then each tail's
    bool operator<(const Cell& other) const { return priority < other.priority; }
  };

  void pass(uint32_t pops, double width, double slack_factor);
  void update_slack();
  void fill_beam(NodeId node, uint32_t pops, double width);
  double score_cell(NodeId node, const Cell& cell, NodeId first_item);
  void push_successors(const Cell& cell, double priority, double floor);

  const Forest* forest_ = nullptr;
  const LanguageModel* lm_ = nullptr;
  const Stop* stop_ = nullptr;
  std::shared_ptr<const ForestContext> context_;
  double lm_weight_ = 0, oov_weight_ = 0;
  bool guide_cut_ = false;

  std::vector<double> slack_, best_;
  std::vector<float> edge_loss_, join_;

  HypergraphBuilder items_;
  std::vector<LmState> states_;  // by item
  std::vector<Hypothesis> hypotheses_;
  std::vector<Beam> beams_;  // by forest node
  HashIndex items_by_state_;
  std::vector<Cell> heap_;
  std::vector<uint32_t> ranks_;
  std::vector<NodeId> tail_items_;
  std::vector<const LmState*> tail_states_;
  uint32_t max_arity_ = 0;
};

}  // namespace jointdec
