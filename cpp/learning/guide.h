#pragma once

#include <memory>

#include "extraction/extractor.h"
#include "extraction/lexicon.h"
#include "grammar/rule_source.h"

namespace jointdec {

// The trained model by which learnt pairs are aligned, and to whose counts theirs are added.
class Guide {
 public:
  explicit Guide(std::shared_ptr<const PackedRules> rules);

  const RuleSource& rules() const { return *rules_; }
  // An index has its corpus's. A table's is made from its rules for one word.
  const Lexicon& lexicon() const { return *lexicon_; }
  // For learnt pairs.
  const Extractor& extractor() const { return extractor_; }
  bool is_monotone() const { return extractor_.name == "monotone"; }

 private:
  std::shared_ptr<const PackedRules> rules_;
  Lexicon own_;
  const Lexicon* lexicon_ = &own_;
  Extractor extractor_;
};

}  // namespace jointdec
