#pragma once

#include <string>
#include <vector>

#include "forest/hypergraph.h"

namespace jointdec {

// A tree of a hypergraph's edges, in pre-order with tails in source order.
using Derivation = std::vector<EdgeId>;

// For each position of the derivation, the one just past the subtree that starts there.
std::vector<uint32_t> subtree_ends(const Hypergraph& graph, const Derivation& derivation);
std::vector<WordId> target_words(const Hypergraph& graph, const Derivation& derivation);
std::string target_text(const Hypergraph& graph, const Derivation& derivation);
// By feature id.
std::vector<double> feature_values(const Hypergraph& graph, const Derivation& derivation);

// One edge of a derivation, which needs neither its hypergraph nor its system any more.
struct DerivationStep {
  RuleKind kind;
  int model;
  Span span;
  std::string label;
  RuleDetails rule;
  std::vector<std::string> words;  // of the target side
  std::vector<int> order;          // the target side: a tail's number, or -1 for the next word
  std::vector<FeatureValue> features;
  double score;
};

// In the derivation's order, without the links.
std::vector<DerivationStep> describe(const Hypergraph& graph, const Derivation& derivation);

}  // namespace jointdec
