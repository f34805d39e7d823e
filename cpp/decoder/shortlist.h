#pragma once

#include <string>
#include <vector>

#include "base/stop.h"
#include "decoder/translation.h"
#include "features/reranker.h"

namespace jointdec {

// A mode's best distinct translations, as derivations. Most never become a Translation, which
// costs far more to make.
class Shortlist {
 public:
  struct Entry {
    Derivation derivation;  // the translation's best
    double score;
    std::vector<double> consensus = {};  // the features of consensus decoding, under that mode
    Reranker::Values reranked = {};
  };

  explicit Shortlist(Hypergraph graph) : graph(std::move(graph)) {}

  // Throws LimitError before the list takes too much memory.
  void add(Entry entry);
  // Adds the second pass to each entry's score, and gives the names of its sparse features.
  Vocabulary rerank(const Reranker& reranker, const Stop& stop);
  // Best first. Among equals, the order stays.
  void sort();
  std::vector<Translation> first(size_t count, bool with_derivations) const;

  Hypergraph graph;
  std::vector<Entry> entries;

 private:
  ResultSize size_{"ask for fewer translations"};
};

}  // namespace jointdec
