#include "models/rule_scorer.h"

#include "forest/hypergraph.h"

namespace jointdec {

RuleScorer::RuleScorer(Weights weights, LanguageModels lms)
    : weights_(std::move(weights)), lms_(std::move(lms)) {
  if (lms_.words) {
    names_->lm = add_feature("lm");
    names_->lm_oov = add_feature("lm_oov");
  }
  if (lms_.classes) names_->class_lm = add_feature("class_lm");
  names_->words = add_feature("words");
  for (const char* label : kBuiltInLabels) add_label(label);
}

uint32_t RuleScorer::add_feature(std::string_view name) {
  const uint32_t id = names_->features.add(name);
  if (id == names_->weights.size()) {
    const auto weight = weights_.find(name);
    names_->weights.push_back(weight == weights_.end() ? 0 : weight->second);
  }
  return id;
}

WordId RuleScorer::add_target_word(std::string_view word) {
  const WordId id = names_->target_words.add(word);
  if (id == lm_ids_.size()) lm_ids_.push_back(lm_id(word));
  return id;
}

BuiltInOrigin RuleScorer::add_origin(RuleKind kind, int model,
                                     const std::vector<std::string>& features) {
  std::vector<FeatureValue> values;
  for (const std::string& name : features) values.push_back({add_feature(name), 1});
  return {kind, model, std::move(values)};
}

void RuleScorer::score_words(Rule& rule) const {
  const auto target = rule.lm_target();
  rule.score += names_->weights[names_->words] * std::ranges::count_if(target, symbol::is_word);
  rule.lm_oov = lms_.words ? std::ranges::count(target, symbol::word(LanguageModel::kUnknown)) : 0;
  rule.lm_estimate = names_->weight(names_->lm_oov) * rule.lm_oov;
}

void RuleScorer::estimate_lm(Rule& rule, double floor) const {
  constexpr double kRounding = 1e-3;
  if (!lm_only_lowers()) floor = -kInfinity;
  auto add = [&](const LanguageModel& lm, double weight) {
    const double own = weight > 0 ? (floor - rule.estimate()) / weight - kRounding : -kInfinity;
    if (own <= 0) rule.lm_estimate += weight * lm.estimate(rule.lm_target(), own);
  };
  if (lms_.words) add(*lms_.words, names_->weights[names_->lm]);
  if (lms_.classes) add(*lms_.classes, names_->weights[names_->class_lm]);
}

const Rule& RuleScorer::make_rule(const BuiltInOrigin& origin, std::span<const Symbol> symbols,
                                  std::string_view text, Arena& arena) const {
  const auto kept_symbols = allocate<Symbol>(arena, symbols.size());
  const auto kept_text = allocate<char>(arena, text.size());
  std::ranges::copy(symbols, kept_symbols.begin());
  std::ranges::copy(text, kept_text.begin());
  Rule& rule = allocate<Rule>(arena, 1)[0];
  rule = {0,
          0,
          static_cast<uint16_t>(symbols.size() / 2),
          0,
          kept_symbols.data(),
          &origin,
          {kept_text.data(), kept_text.size()}};
  for (const FeatureValue& feature : origin.features()) {
    rule.score += names_->weights[feature.id] * feature.value;
  }
  score_words(rule);
  estimate_lm(rule, -kInfinity);
  return rule;
}

}  // namespace jointdec
