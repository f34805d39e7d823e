#include "models/word_copies.h"

#include "grammar/bytes.h"

namespace jointdec {

WordCopyOrigin::WordCopyOrigin(int model, RuleScorer& scorer, const std::string& count,
                               std::string_view rate)
    : BuiltInOrigin(scorer.add_origin(RuleKind::kUnknown, model, {count})),
      rate_feature_(scorer.add_feature(rate)),
      rate_weight_(scorer.names()->weights[rate_feature_]) {}

// A rule's record is its log rate, its number of source units, and then its text.
std::span<const Rule> WordCopyOrigin::make_rule(Span word, const WordCopy::Spelling& spelling,
                                                Sentence& sentence) const {
  std::string record;
  put_fixed(record, spelling.log_rate);
  put_fixed(record, word.width());
  record += "[X] |||";
  for (uint32_t at = word.begin; at < word.end; ++at) record += ' ' + sentence.words()[at];
  record += " |||";
  for (const std::string& unit : spelling.units) record += ' ' + unit;
  const std::span<Rule> rule = allocate<Rule>(sentence.arena(), 1);
  rule[0] = sentence.make_rule(*this, spelling.units, record)[0];
  rule[0].score += rate_weight_ * spelling.log_rate;
  return rule;
}

void WordCopyOrigin::append_features(const Rule& rule, std::vector<FeatureValue>& features) const {
  BuiltInOrigin::append_features(rule, features);
  features.push_back({rate_feature_, load_fixed<float>(rule.record.data())});
}

RuleDetails WordCopyOrigin::details(const Rule& rule) const {
  RuleDetails details{std::string(rule.record.substr(sizeof(float) + sizeof(uint32_t))), {}};
  const auto width = load_fixed<uint32_t>(&rule.record[sizeof(float)]);
  for (uint32_t from = 0; from < width; ++from) {
    for (uint32_t to = 0; to < rule.size; ++to) details.alignment.push_back({from, to});
  }
  return details;
}

}  // namespace jointdec
