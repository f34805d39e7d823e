#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/hash_index.h"
#include "forest/forest.h"
#include "search/state_pool.h"
#include "search/surroundings.h"

namespace jointdec {

// The finished hypotheses of a sentence's nodes, and how well each would fit a gap.
//
// Cube pruning errs mostly because a hypothesis's own score says little about its score between
// two given words. What the junction at one side adds is a row of numbers, one for each hypothesis
// of the node, and all rules that put the same words on that side share the row.
class Beams {
 public:
  struct Hypothesis {
    double score;
    NodeId item;
    StatePool::Slot states;
    // What the LM is expected to add when it meets the words around its span.
    float boundary_gain;
    End first, last;

    double estimate() const { return score + boundary_gain; }
  };

  // Without `junctions` and `surroundings`, all rows are kZeros, and beams may have any size.
  void reset(const Forest& forest, Junctions* junctions, Surroundings* surroundings);
  // The hypotheses must be sorted best first: by score if there are no `junctions`, and otherwise
  // by any measure.
  void set(NodeId node, std::span<const Hypothesis> hypotheses);
  std::span<const Hypothesis> operator[](NodeId node) const {
    return {hypotheses_.data() + beams_[node].first, beams_[node].size};
  }

  using Row = uint32_t;
  static constexpr Row kZeros = 0;
  static constexpr uint32_t kMaxSize = 1024;

  // A gap of a rule: its tail node, and the rows for its two sides. The fit of a hypothesis is its
  // score, relative to the node's first hypothesis, plus its values in both rows.
  struct Gap {
    NodeId node;
    Row left, right;
  };

  // The row for a side of a gap on which the rule has these words.
  Row beside_words(NodeId node, Side side, End words) {
    return row({node, side == kLeft ? kWordsLeft : kWordsRight, words.outer, words.inner});
  }
  // The row for a side of a gap that is the rule's first or last symbol. `position` is the source
  // position at which the rule's span ends on that side.
  Row beside_surroundings(NodeId node, Side side, uint32_t position) {
    return row({node, side == kLeft ? kBoundaryLeft : kBoundaryRight, position, 0});
  }
  // The row for the right side of a gap that the gap `next` directly follows. For each hypothesis
  // it holds the best fit that `next` can reach after it.
  Row before_gap(NodeId node, NodeId next, Row next_right) {
    return row({node, kGapRight, next, next_right});
  }

  float best_fit(const Gap& gap) const;

  static constexpr uint32_t kNone = UINT32_MAX;
  struct Choice {
    uint32_t index;  // in the node's beam
    uint32_t next;   // the one that fits next best, or kNone
    float step;      // the fit of `next` minus the fit of `index`
  };
  // Takes the hypothesis `index`, or with kNone, the one that fits best.
  Choice choose(const Gap& gap, uint32_t index) const;

 private:
  struct Beam {
    uint32_t first = 0, size = 0;
    Row scores = kZeros;
  };
  enum RowKind : uint32_t { kWordsLeft, kWordsRight, kBoundaryLeft, kBoundaryRight, kGapRight };
  struct RowKey {
    NodeId node;
    RowKind kind;
    uint32_t first, second;
  };

  Row row(RowKey key) {
    if (!junctions_) return kZeros;
    const uint64_t hash = (uint64_t{key.first} << 32 | key.second) * 0x9e3779b97f4a7c15 +
                          (uint64_t{key.node} << 3 | key.kind);
    return known_rows_.get(mix_bits(hash), [&] { return fill_row(key); });
  }
  Row add_row(size_t size, float padding);
  Row fill_row(RowKey key);

  Junctions* junctions_ = nullptr;
  Surroundings* surroundings_ = nullptr;
  std::vector<Beam> beams_;
  std::vector<Hypothesis> hypotheses_;
  std::vector<float> rows_ = std::vector<float>(kMaxSize);
  uint32_t rows_size_ = 0;
  Memo<Row> known_rows_;
};

}  // namespace jointdec
