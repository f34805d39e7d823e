// Turns a sentence's hypergraph into candidates for the pool: see pool.h for candidates and terms.
#pragma once

#include <string>
#include <vector>

#include "decoder/decision.h"
#include "decoder/max_translation.h"
#include "forest/derivation.h"

namespace jointdec::tuning {

// Translations, each with one or more terms, as a Segment of the pool takes them.
struct Candidates {
  std::vector<std::string> translations;
  std::vector<uint32_t> term_counts;
  std::vector<float> features;  // one row for each term, by feature id
  std::vector<double> offsets;
};

// Edges' features as dense rows. A row is built when it is first needed.
class EdgeFeatures {
 public:
  explicit EdgeFeatures(const Hypergraph& graph);

  size_t width() const { return width_; }
  // Valid until the next row is built.
  std::span<const float> operator[](EdgeId edge);
  std::vector<double> sum(const Derivation& derivation);

 private:
  const Hypergraph& graph_;
  size_t width_;
  std::vector<uint32_t> rows_;
  std::vector<float> values_;
  std::vector<FeatureValue> sparse_;
};

void add_derivation(const Hypergraph& graph, const Derivation& derivation, EdgeFeatures& features,
                    Candidates& candidates);

// The best derivation of each of the `count` best strings.
Candidates nbest_candidates(const Hypergraph& graph, EdgeFeatures& features, size_t count,
                            const Stop& stop);

// Likewise for a graph from write_hypergraph, under other weights.
Candidates kept_candidates(std::string_view stored, std::span<const double> weights, size_t count,
                           const Stop& stop);

// The decoder's choice first, and then the other translations. Each has a term for its best
// derivation, and one for all others: their expected features, with their entropy as the offset.
// Its score is thus right in value and slope at the weights of the search, and a lower bound on the
// sum at all other weights.
Candidates sum_candidates(const SummedTranslations& summed);

// What the second pass sees of a sentence. Each translation has a sparse vector, which holds how
// its values differ from those of the first translation. Most values are the same in both.
struct SparseCandidates {
  std::vector<std::string> translations;
  std::vector<double> scores;      // under the mode, before the second pass
  std::vector<std::string> names;  // by id, for this sentence alone
  std::vector<uint32_t> sizes, ids;
  std::vector<float> values;
};

// The request must have a reranker.
SparseCandidates sparse_candidates(const Decoder& decoder, const Source& source,
                                   const Request& request, const Stop& stop);

}  // namespace jointdec::tuning
