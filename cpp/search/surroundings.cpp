#include "search/surroundings.h"

#include <algorithm>
#include <cmath>

namespace jointdec {
namespace {

constexpr size_t kSlotsPerWord = 400;
constexpr size_t kNeighbours = 4;
// How far below the best a neighbour or a rule may lie, in LM weights.
constexpr float kWidth = 3.5;
// The guess ignores reordering, so its gains are discounted by this factor.
constexpr float kTrust = 0.5;

constexpr float kWorst = -std::numeric_limits<float>::infinity();

}  // namespace

void Surroundings::guess(const Forest& forest) {
  gains_.reset(kSlotsPerWord * forest.context->source.size());
  phrases_.clear();
  for (NodeId node = 0; node < forest.goal(); ++node) {
    for (EdgeId id : forest.incoming(node)) {
      const Forest::Bundle& edge = forest.edges[id];
      if (edge.arity > 0) continue;
      phrases_.push_back({forest.context->places[node].span, {edge.rules, edge.rule_count}});
    }
  }
  for (Side side : {kLeft, kRight}) sweep(side, forest.context->source.size());
}

// Translates the sentence monotonically from one side, and keeps for each source position the best
// few words with which the translation so far ends.
void Surroundings::sweep(Side side, uint32_t length) {
  auto from = [&](Span span) { return side == kLeft ? span.begin : span.end; };
  auto to = [&](Span span) { return side == kLeft ? span.end : span.begin; };
  std::vector<std::vector<Neighbour>>& neighbours = neighbours_[side];
  neighbours.resize(length + 1);
  for (std::vector<Neighbour>& at_position : neighbours) at_position.clear();
  const WordId boundary = side == kLeft ? lm_.begin_sentence() : lm_.end_sentence();
  neighbours[from({0, length})].push_back({boundary, 0});

  std::ranges::stable_sort(phrases_, {}, [&](const Phrases& phrases) {
    return side == kLeft ? phrases.span.end : length - phrases.span.begin;
  });
  for (const auto [span, rules] : phrases_) {
    if (neighbours[from(span)].empty()) continue;
    for (const Rule& rule : rules) {
      if (rule.estimate() < rules[0].estimate() - kWidth * lm_weight_) break;
      const float estimate = rule.estimate();
      if (rule.size == 0) {
        for (const auto [word, score] : neighbours[from(span)]) {
          offer(neighbours[to(span)], {word, score + estimate});
        }
        continue;
      }
      WordId near = symbol::id(rule.lm_target().front()), far = symbol::id(rule.lm_target().back());
      if (side == kRight) std::swap(near, far);
      offer(neighbours[to(span)], {far, best_join(side, from(span), near) + estimate});
    }
  }
}

void Surroundings::offer(std::vector<Neighbour>& neighbours, Neighbour offered) const {
  auto old = std::ranges::find(neighbours, offered.word, &Neighbour::word);
  if (old == neighbours.end()) {
    if (neighbours.size() < kNeighbours) neighbours.push_back({offered.word, kWorst});
    old = neighbours.end() - 1;
  }
  if (old->score >= offered.score) return;
  for (; old != neighbours.begin() && old[-1].score < offered.score; --old) *old = old[-1];
  *old = offered;
  while (neighbours.back().score < neighbours[0].score - kWidth * lm_weight_) neighbours.pop_back();
}

float Surroundings::best_join(Side side, uint32_t position, WordId word) {
  float best = kWorst;
  for (const auto [other, _] : neighbours_[side][position]) {
    side == kLeft ? junctions_.prefetch(other, word) : junctions_.prefetch(word, other);
  }
  for (const auto [other, score] : neighbours_[side][position]) {
    const float gain = side == kLeft ? junctions_.gain(other, word) : junctions_.gain(word, other);
    best = std::max(best, score + gain);
  }
  return best;
}

float Surroundings::find_gain(Side side, uint32_t position, WordId word) {
  const std::vector<Neighbour>& neighbours = neighbours_[side][position];
  if (neighbours.empty()) return 0;
  const float gain = best_join(side, position, word) - neighbours[0].score;
  return std::isfinite(gain) ? kTrust * gain : 0;  // scores may lie beyond a float's range
}

}  // namespace jointdec
