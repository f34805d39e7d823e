#pragma once

#include <span>
#include <vector>

#include "features/joint_network.h"

namespace jointdec {

// Runs a network on the translations of one sentence. They share most of their events, and events
// share most of their inputs, so each is computed only once. One thread uses it.
class JointScorer {
 public:
  using Token = JointNetwork::Token;
  // Log probabilities.
  struct Scores {
    double words = 0, jumps = 0;
  };

  explicit JointScorer(const JointNetwork& network) : network_(network) {}

  Scores score(std::span<const Token> source, std::span<const Token> target,
               std::span<const WordLink> links);

 private:
  Scores predict(const JointNetwork::Event& event);
  uint32_t product(size_t slot, Token token);

  const JointNetwork& network_;
  std::vector<JointNetwork::Event> events_;
  HashIndex event_ids_, product_ids_;
  std::vector<Scores> scores_;                 // by event
  Matrix products_{0, JointNetwork::kHidden};  // what a token in a slot adds to the hidden layer
};

}  // namespace jointdec
