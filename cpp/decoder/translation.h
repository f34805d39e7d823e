#pragma once

#include <string>
#include <vector>

#include "forest/derivation.h"
#include "forest/result_size.h"

namespace jointdec {

struct Translation {
  std::string text;
  double score;
  std::vector<double> features;            // of its best derivation, by id
  std::vector<DerivationStep> derivation;  // empty unless asked for
  std::vector<uint32_t> table_rules;       // how many rules each model gave that derivation
  // How many words each model's table wrote, then how many were copied, and how many are terms.
  std::vector<uint32_t> words_by_origin = {};
  std::vector<double> consensus = {};  // the features of consensus decoding, under that mode
  std::vector<double> reranked = {};   // the second pass's dense values, if there is one
};

Translation to_translation(const Hypergraph& graph, const Derivation& derivation, double score,
                           bool with_derivation);

// A list that throws LimitError before it takes too much memory.
class TranslationList {
 public:
  Translation& add(Translation translation);
  size_t size() const { return entries_.size(); }
  std::vector<Translation> take() { return std::move(entries_); }

 private:
  std::vector<Translation> entries_;
  ResultSize size_{"ask for fewer translations"};
};

}  // namespace jointdec
