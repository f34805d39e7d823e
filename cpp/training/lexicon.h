#pragma once

#include <unordered_map>
#include <vector>

#include "base/stop.h"
#include "training/corpus.h"

namespace jointdec {

// Natural logs of lex(e|f) and lex(f|e).
struct LexicalWeights {
  float target_given_source, source_given_target;
};

// Word translation probabilities from a corpus's links, with a null word for the unaligned
// (Koehn, Och and Marcu 2003).
class Lexicon {
 public:
  Lexicon(const Corpus& corpus, const Stop& stop);

  // The rule must come from the corpus.
  LexicalWeights weigh(const TableRule& rule) const;

 private:
  struct Side {
    explicit Side(size_t words) : links(words), null_links(words) {}
    void add_null_links(const std::vector<WordId>& words, const std::vector<bool>& is_aligned);

    std::vector<double> links;  // of each word, those to the null word included
    std::vector<double> null_links;
    double all_null_links = 0;
  };

  static uint64_t key(WordId source, WordId target) { return uint64_t{source} << 32 | target; }

  std::unordered_map<uint64_t, double> links_;
  Side source_, target_;
};

}  // namespace jointdec
