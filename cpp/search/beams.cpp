#include "search/beams.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/limits.h"

namespace jointdec {
namespace {

// Every x86-64 and 64-bit ARM processor has vectors of this size. Rows are padded to it.
constexpr uint32_t kLanes = 4;
using Floats = float __attribute__((vector_size(kLanes * sizeof(float))));
using Ints = int32_t __attribute__((vector_size(sizeof(Floats))));

constexpr size_t kSlotsPerEdge = 8;
constexpr float kWorst = -std::numeric_limits<float>::infinity();

Floats load(const float* at) {
  Floats values;
  std::memcpy(&values, at, sizeof values);
  return values;
}

float largest(Floats values) {
  return std::max(std::max(values[0], values[1]), std::max(values[2], values[3]));
}

}  // namespace

void Beams::reset(const Forest& forest, Junctions* junctions, Surroundings* surroundings) {
  junctions_ = junctions;
  surroundings_ = surroundings;
  beams_.assign(forest.node_count(), {});
  hypotheses_.clear();
  if (junctions) known_rows_.reset(kSlotsPerEdge * forest.edges.size());
  rows_size_ = kMaxSize;
}

Beams::Row Beams::add_row(size_t size, float padding) {
  const Row row = rows_size_;
  rows_size_ += (size + kLanes - 1) / kLanes * kLanes;
  if (rows_size_ > rows_.size()) {
    if (rows_size_ > 5 * limits::kEdges)
      throw LimitError("the search grew too large", "lower the pop limit");
    rows_.resize(rows_size_ + rows_size_ / 2);
  }
  if (size > 0) std::fill_n(&rows_[rows_size_ - kLanes], kLanes, padding);
  return row;
}

void Beams::set(NodeId node, std::span<const Hypothesis> hypotheses) {
  const uint32_t size = hypotheses.size();
  const Row row = add_row(size, kWorst);
  beams_[node] = {static_cast<uint32_t>(hypotheses_.size()), size, row};
  hypotheses_.insert(hypotheses_.end(), hypotheses.begin(), hypotheses.end());
  for (uint32_t i = 0; i < size; ++i) rows_[row + i] = hypotheses[i].score - hypotheses[0].score;
}

Beams::Row Beams::fill_row(RowKey key) {
  const std::span<const Hypothesis> beam = (*this)[key.node];
  auto fill = [&](auto gain_of) {
    const Row row = add_row(beam.size(), 0);
    for (Row at = row; const Hypothesis& hypothesis : beam) {
      const float gain = gain_of(hypothesis);  // first, because it may move the rows
      rows_[at++] = gain;
    }
    return row;
  };
  const End words{key.first, key.second};
  switch (key.kind) {
    case kWordsLeft:
      for (const Hypothesis& own : beam) junctions_->prefetch(words.outer, own.first.outer);
      return fill([&](const Hypothesis& own) { return junctions_->gain(words, own.first); });
    case kWordsRight:
      for (const Hypothesis& own : beam) junctions_->prefetch(own.last.outer, words.outer);
      return fill([&](const Hypothesis& own) { return junctions_->gain(own.last, words); });
    case kBoundaryLeft:
      return fill([&](const Hypothesis& own) {
        return surroundings_->gain(kLeft, key.first, own.first.outer);
      });
    case kBoundaryRight:
      return fill([&](const Hypothesis& own) {
        return surroundings_->gain(kRight, key.first, own.last.outer);
      });
    case kGapRight:
      break;
  }
  return fill([&](const Hypothesis& own) {
    return best_fit({key.first, beside_words(key.first, kLeft, own.last), key.second});
  });
}

float Beams::best_fit(const Gap& gap) const {
  const Beam& beam = beams_[gap.node];
  const float *scores = &rows_[beam.scores], *left = &rows_[gap.left], *right = &rows_[gap.right];
  Floats best = {kWorst, kWorst, kWorst, kWorst};
  for (uint32_t i = 0; i < beam.size; i += kLanes) {
    const Floats fits = load(scores + i) + load(left + i) + load(right + i);
    best = fits > best ? fits : best;
  }
  return largest(best);
}

Beams::Choice Beams::choose(const Gap& gap, uint32_t index) const {
  const Beam& beam = beams_[gap.node];
  const float *scores = &rows_[beam.scores], *left = &rows_[gap.left], *right = &rows_[gap.right];
  if (!junctions_) {
    if (index == kNone) index = 0;
    if (index + 1 == beam.size) return {index, kNone, 0};
    return {index, index + 1, scores[index + 1] - scores[index]};
  }
  // Finds the hypothesis that ranks next after the one at `position`, whose fit is `ceiling`. Equal
  // fits rank by position.
  auto best_after = [&](float ceiling, int32_t position) {
    Floats best = {kWorst, kWorst, kWorst, kWorst};
    Ints best_at = {-1, -1, -1, -1}, at = {0, 1, 2, 3};
    for (uint32_t i = 0; i < beam.size; i += kLanes, at += int32_t{kLanes}) {
      const Floats fits = load(scores + i) + load(left + i) + load(right + i);
      const Ints take = ((fits < ceiling) | ((fits == ceiling) & (at > position))) & (fits > best);
      best = take ? fits : best;
      best_at = take ? at : best_at;
    }
    const float top = largest(best);
    const Ints tops = best == top ? best_at : -1;
    return std::pair(top, std::min({uint32_t(tops[0]), uint32_t(tops[1]), uint32_t(tops[2]),
                                    uint32_t(tops[3])}));
  };
  if (index == kNone) index = best_after(-kWorst, -1).second;
  // If the scores overflow a float, no fits can be compared, and the first hypothesis is taken.
  if (index == kNone) return {0, kNone, 0};
  const float fit = scores[index] + left[index] + right[index];
  const auto [next_fit, next] = best_after(fit, index);
  return {index, next, next_fit - fit};
}

}  // namespace jointdec
