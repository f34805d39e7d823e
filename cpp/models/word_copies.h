// Words that may be copied whole into the translation, in competition with the rules for their
// subwords. A loan word or a name then need not be translated piece by piece.
#pragma once

#include <string>
#include <vector>

#include "models/sentence.h"

namespace jointdec {

struct WordCopy {
  Span span;                       // the word's units
  std::vector<std::string> units;  // the word in the target's units
  float log_rate;                  // ln of the share of such words that the corpus copies
  // Whether its first piece may be dropped for want of a rule. If not, the word is never lost.
  bool may_vanish;
};

// Makes the rules that copy. Their features are `copies`, which counts them, and `copy_rate`.
class WordCopyOrigin final : public BuiltInOrigin {
 public:
  WordCopyOrigin(int model, RuleScorer& scorer);

  std::span<const Rule> make_rule(const WordCopy& copy, Sentence& sentence) const;
  void append_features(const Rule& rule, std::vector<FeatureValue>& features) const override;
  RuleDetails details(const Rule& rule) const override;

 private:
  uint32_t rate_feature_;
  double rate_weight_;
};

}  // namespace jointdec
