// The seam for features that score a whole translation. They run in a second pass, over the best
// translations of the search, and so may look at anything without slowing the search down.
#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "forest/derivation.h"

namespace jointdec {

// A translation, with its best derivation.
struct Candidate {
  const Hypergraph& graph;
  const Derivation& derivation;
  std::span<const WordId> words;    // graph.context->target_word spells them
  std::span<const WordLink> links;  // from positions in the sentence to those in `words`
};

// Where a feature puts its values for one candidate.
class FeatureValues {
 public:
  // `index` counts among the feature's names().
  virtual void add(size_t index, double value) = 0;
  // Counts a sparse feature once. Its name is the two or more parts, with spaces between them.
  virtual void count(std::initializer_list<std::string_view> parts) = 0;

 protected:
  ~FeatureValues() = default;
};

// Threads share a feature, and each sentence gets a Scorer of its own.
class TranslationFeature {
 public:
  class Scorer {
   public:
    virtual ~Scorer() = default;
    virtual void score(const Candidate& candidate, FeatureValues& values) = 0;
  };

  virtual ~TranslationFeature() = default;
  // Of its dense values. Sparse ones need not be declared.
  virtual std::vector<std::string> names() const = 0;
  virtual std::unique_ptr<Scorer> start(const ForestContext& sentence) const = 0;
};

}  // namespace jointdec
