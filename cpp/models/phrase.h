#pragma once

#include "models/model.h"

namespace jointdec {

class PhraseModel final : public StringModel {
 public:
  PhraseModel(const ModelSpec& spec, int index, uint32_t table_limit, RuleScorer& scorer);
  std::unique_ptr<Matcher> start(Sentence& sentence, Chart& chart) const override;

 private:
  class JoinMatcher;

  const BuiltInOrigin straight_, inverted_;
  Arena arena_;
  const Rule *straight_rule_, *inverted_rule_;
};

}  // namespace jointdec
