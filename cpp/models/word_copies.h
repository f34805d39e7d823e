// Words that may be copied whole into the translation, in competition with the rules for their
// subwords. A loan word or a name then need not be translated piece by piece. Where the corpus
// respells such words, their respellings compete too.
#pragma once

#include <string>
#include <vector>

#include "models/sentence.h"

namespace jointdec {

struct WordCopy {
  struct Spelling {
    std::vector<std::string> units;  // of the target
    float log_rate;                  // ln of the share of such words that the corpus writes so
  };

  Span span;  // the word's units
  Spelling unchanged;
  std::vector<Spelling> respellings;
  // Whether its first piece may be dropped for want of a rule. If not, the word is never lost.
  bool may_vanish;
};

// Makes the rules that copy. One of their features counts them, and one is their log rate.
class WordCopyOrigin final : public BuiltInOrigin {
 public:
  WordCopyOrigin(int model, RuleScorer& scorer, const std::string& count, std::string_view rate);

  std::span<const Rule> make_rule(Span word, const WordCopy::Spelling& spelling,
                                  Sentence& sentence) const;
  void append_features(const Rule& rule, std::vector<FeatureValue>& features) const override;
  RuleDetails details(const Rule& rule) const override;

 private:
  uint32_t rate_feature_;
  double rate_weight_;
};

}  // namespace jointdec
