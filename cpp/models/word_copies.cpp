#include "models/word_copies.h"

#include "grammar/bytes.h"

namespace jointdec {

WordCopyOrigin::WordCopyOrigin(int model, RuleScorer& scorer)
    : BuiltInOrigin(scorer.add_origin(RuleKind::kUnknown, model, {"copies"})),
      rate_feature_(scorer.add_feature("copy_rate")),
      rate_weight_(scorer.names()->weights[rate_feature_]) {}

// A rule's record is its log rate, and then its text.
std::span<const Rule> WordCopyOrigin::make_rule(const WordCopy& copy, Sentence& sentence) const {
  std::string record;
  put_fixed(record, copy.log_rate);
  record += "[X] |||";
  for (uint32_t at = copy.span.begin; at < copy.span.end; ++at)
    record += ' ' + sentence.words()[at];
  record += " |||";
  for (const std::string& unit : copy.units) record += ' ' + unit;
  const std::span<Rule> rule = allocate<Rule>(sentence.arena(), 1);
  rule[0] = sentence.make_rule(*this, copy.units, record)[0];
  rule[0].score += rate_weight_ * copy.log_rate;
  return rule;
}

void WordCopyOrigin::append_features(const Rule& rule, std::vector<FeatureValue>& features) const {
  BuiltInOrigin::append_features(rule, features);
  features.push_back({rate_feature_, load_fixed<float>(rule.record.data())});
}

RuleDetails WordCopyOrigin::details(const Rule& rule) const {
  return {std::string(rule.record.substr(sizeof(float))), {}};
}

}  // namespace jointdec
