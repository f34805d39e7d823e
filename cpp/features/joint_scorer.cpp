#include "features/joint_scorer.h"

#include <cstring>

#include "base/vectors.h"

namespace jointdec {
namespace {

constexpr size_t kEmbedding = JointNetwork::kEmbedding, kHidden = JointNetwork::kHidden,
                 kJumps = JointNetwork::kJumps;

uint64_t hash_of(const JointNetwork::Event& event) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  uint64_t hash = uint64_t{event.word} * kJumps + event.jump;
  for (JointNetwork::Token token : event.inputs) hash = (hash ^ hash >> 32) * kOdd + token;
  return mix_bits(hash);
}

// Adds to `sum` so many scaled rows: row_and_factor(0), and so on. The sum stays in registers.
template <size_t kSize>
void add_rows(float* sum, size_t count, auto row_and_factor) {
  using Sixteen = float __attribute__((vector_size(64), aligned(4), may_alias));
  Sixteen sums[kSize / 16];
  std::memcpy(sums, sum, sizeof sums);
  for (size_t at = 0; at < count; ++at) {
    const auto [row, factor] = row_and_factor(at);
#pragma GCC unroll 16
    for (size_t i = 0; i < kSize / 16; ++i)
      sums[i] += factor * reinterpret_cast<const Sixteen*>(row)[i];
  }
  std::memcpy(sum, sums, sizeof sums);
}

}  // namespace

JointScorer::Scores JointScorer::score(std::span<const Token> source, std::span<const Token> target,
                                       std::span<const WordLink> links) {
  events_.clear();
  network_.append_events(source, target, links, events_);
  Scores sum;
  for (const JointNetwork::Event& event : events_) {
    const uint32_t id = event_ids_.insert(hash_of(event), scores_.size());
    if (id == scores_.size()) vectorised([&](auto) { scores_.push_back(predict(event)); });
    sum.words += scores_[id].words;
    sum.jumps += scores_[id].jumps;
  }
  return sum;
}

JointScorer::Scores JointScorer::predict(const JointNetwork::Event& event) {
  float hidden[kHidden] = {}, output[kEmbedding + kJumps] = {};
  uint32_t rows[JointNetwork::kSlots];
  for (size_t slot = 0; slot < std::size(rows); ++slot)
    rows[slot] = product(slot, event.inputs[slot]);
  add_rows<kHidden>(hidden, std::size(rows),
                    [&](size_t slot) { return std::pair(products_[rows[slot]], 1.f); });
  // No branch could foresee which units are active, so they are listed without one.
  uint8_t active[kHidden];
  size_t count = 0;
  for (size_t at = 0; at < kHidden; ++at) active[count] = at, count += hidden[at] > 0;
  add_rows<kEmbedding + kJumps>(output, count, [&](size_t at) {
    return std::pair(network_.output[active[at]], hidden[active[at]]);
  });
  const float* word = network_.embeddings[event.word];
  float* jumps = output + kEmbedding;
  add_rows<kJumps>(jumps, kEmbedding,
                   [&](size_t at) { return std::pair(network_.word_jumps[at], word[at]); });
  Scores scores{0, jumps[event.jump]};
  scores.jumps -= softmax(jumps, kJumps);
  if (event.word != JointNetwork::kStart) {
    scores.words = dot(output, word, kEmbedding) + network_.biases[event.word] +
                   network_.log_shares[event.word];
  }
  return scores;
}

uint32_t JointScorer::product(size_t slot, Token token) {
  const uint32_t id = product_ids_.insert(mix_bits(uint64_t{token} << 8 | slot), products_.rows());
  if (id == products_.rows()) {
    float sum[kHidden] = {};
    const float* embedding = network_.embeddings[token];
    add_rows<kHidden>(sum, kEmbedding, [&](size_t at) {
      return std::pair(network_.hidden[JointNetwork::kGroupOfSlot[slot] * kEmbedding + at],
                       embedding[at] * network_.gates[slot][at]);
    });
    std::ranges::copy(sum, products_.add_row());
  }
  return id;
}

}  // namespace jointdec
