// A cache of n-grams beside a language model (Kuhn and De Mori 1990).
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "lm/language_model.h"

namespace jointdec {

// Counts the n-grams of learnt sentences, up to trigrams.
class LearntNgrams {
 public:
  explicit LearntNgrams(std::shared_ptr<const LanguageModel> base) : base_(std::move(base)) {}

  // A count of -1 takes a sentence away again.
  void add(std::span<const std::string_view> words, int count);

  // The base model, with each word's probability raised as if a `share` of it came from these
  // n-grams. The ratio of the two is that of the longest learnt n-gram which ends with the word, so
  // the result stays a sum over n-grams. Words that only these sentences have get ids of their own.
  std::shared_ptr<LanguageModel> mixed(double share) const;

 private:
  class Mixture;

  struct Ngram {
    int count;
    uint32_t history, suffix;  // without its last word, and without its first
    float base_probability;
  };

  float base_probability(std::span<const WordId> ngram) const;

  std::shared_ptr<const LanguageModel> base_;
  Vocabulary new_words_;
  std::vector<Ngram> ngrams_;  // each after its history and its suffix
  HashIndex places_;
  int64_t words_ = 0;
};

}  // namespace jointdec
