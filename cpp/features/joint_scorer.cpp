#include "features/joint_scorer.h"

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
  for (size_t slot = 0; slot < event.inputs.size(); ++slot) {
    add_scaled(hidden, product(slot, event.inputs[slot]), 1, kHidden);
  }
  for (size_t at = 0; at < kHidden; ++at) {
    if (hidden[at] > 0) add_scaled(output, network_.output[at], hidden[at], kEmbedding + kJumps);
  }
  const float* word = network_.embeddings[event.word];
  float* jumps = output + kEmbedding;
  for (size_t at = 0; at < kEmbedding; ++at) {
    add_scaled(jumps, network_.word_jumps[at], word[at], kJumps);
  }
  Scores scores{0, jumps[event.jump]};
  scores.jumps -= softmax(jumps, kJumps);
  if (event.word != JointNetwork::kStart) {
    scores.words = dot(output, word, kEmbedding) + network_.biases[event.word] +
                   network_.log_shares[event.word];
  }
  return scores;
}

const float* JointScorer::product(size_t slot, Token token) {
  const uint32_t id = product_ids_.insert(mix_bits(uint64_t{token} << 8 | slot), products_.rows());
  if (id == products_.rows()) {
    float sum[kHidden] = {};
    const float* embedding = network_.embeddings[token];
    for (size_t at = 0; at < kEmbedding; ++at) {
      add_scaled(sum, network_.hidden[JointNetwork::kGroupOfSlot[slot] * kEmbedding + at],
                 embedding[at] * network_.gates[slot][at], kHidden);
    }
    std::ranges::copy(sum, products_.add_row());
  }
  return products_[id];
}

}  // namespace jointdec
