#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/stop.h"
#include "grammar/vocabulary.h"

namespace jointdec {

// The text of a language model, as one run of ids with <s> and </s> around each sentence.
class LmText {
 public:
  static constexpr WordId kUnknown = 0, kBegin = 1, kEnd = 2;

  LmText();
  // Skips a blank line. A word that an ARPA file reserves or cannot spell counts as <unk>.
  void add(std::string_view sentence);

  const std::vector<WordId>& ids() const { return ids_; }
  const Vocabulary& vocabulary() const { return vocabulary_; }

 private:
  Vocabulary vocabulary_;
  std::vector<WordId> ids_;
  std::vector<std::string_view> words_;
};

// An n-gram's words are not stored, so it has the same size at any order.
struct Ngram {
  uint32_t position;  // where it first occurs in the text; unused for a unigram
  uint32_t context;   // among the n-grams one shorter: itself without its last word
  uint32_t suffix;    // and itself without its first word
  // Kneser-Ney's adjusted count: how many different words come before it. At the highest order,
  // and if it opens with <s>, how often it occurs.
  uint32_t count;
};

// Element n - 1 holds the n-grams, sorted by their ids, so a unigram's index is its word's id.
// There are fewer than `order` elements if no sentence is long enough.
std::vector<std::vector<Ngram>> count_ngrams(const LmText& text, size_t order, const Stop& stop);

}  // namespace jointdec
