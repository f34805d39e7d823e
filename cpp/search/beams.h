#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/hash_index.h"
#include "forest/forest.h"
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
    float rim_gain;  // what the surroundings of its span promise it
    End first, last;

    double promise() const { return score + rim_gain; }
  };

  // Without `junctions` and `surroundings`, all rows are kZeros, and beams may have any size.
  void reset(const Forest& forest, Junctions* junctions, Surroundings* surroundings);
  // The hypotheses must be sorted, best first; with rows, that may be by any measure.
  void set(NodeId node, std::span<const Hypothesis> hypotheses);
  std::span<const Hypothesis> operator[](NodeId node) const {
    return {hypotheses_.data() + beams_[node].first, beams_[node].size};
  }

  using Row = uint32_t;
  static constexpr Row kZeros = 0;
  static constexpr uint32_t kMaxSize = 1024;

  // A node with the rows for both its sides. The fit of a hypothesis is its score less that of the
  // node's first, plus what its ends are likely to gain.
  struct Gap {
    NodeId node;
    Row left, right;
  };

  // For a gap beside these words.
  Row beside_words(NodeId node, Side side, End words) {
    return row({node, side == kLeft ? kWordsLeft : kWordsRight, words.outer, words.inner});
  }
  // For a gap at the rim of its rule, which ends at this source position.
  Row beside_surroundings(NodeId node, Side side, uint32_t position) {
    return row({node, side == kLeft ? kRimLeft : kRimRight, position, 0});
  }
  // For a gap that another one follows; the row holds the best fits of that one.
  Row before_gap(NodeId node, NodeId next, Row next_right) {
    return row({node, kGapRight, next, next_right});
  }

  float best_fit(const Gap& gap) const;

  static constexpr uint32_t kNone = UINT32_MAX;
  struct Choice {
    uint32_t index;  // in the node's beam
    uint32_t next;   // the one that fits next best, or kNone
    float step;      // its fit less this one's
  };
  // Takes the hypothesis `index`, or with kNone, the one that fits best.
  Choice choose(const Gap& gap, uint32_t index) const;

 private:
  struct Beam {
    uint32_t first = 0, size = 0;
    Row scores = kZeros;
  };
  enum RowKind : uint32_t { kWordsLeft, kWordsRight, kRimLeft, kRimRight, kGapRight };
  struct RowKey {
    NodeId node;
    RowKind kind;
    uint32_t first, second;
  };

  Row row(RowKey key) {
    if (!junctions_) return kZeros;
    const uint64_t hash = (uint64_t{key.first} << 32 | key.second) * 0x9e3779b97f4a7c15 +
                          (uint64_t{key.node} << 3 | key.kind);
    const Row fresh = rows_size_, found = row_index_.insert(mix_bits(hash), fresh);
    if (found == fresh) fill_row(key);
    return found;
  }
  Row add_row(size_t size, float padding);
  void fill_row(RowKey key);

  Junctions* junctions_ = nullptr;
  Surroundings* surroundings_ = nullptr;
  std::vector<Beam> beams_;
  std::vector<Hypothesis> hypotheses_;
  std::vector<float> rows_ = std::vector<float>(kMaxSize);
  uint32_t rows_size_ = 0;
  HashIndex row_index_;
};

}  // namespace jointdec
