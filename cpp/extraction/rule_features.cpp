#include "extraction/rule_features.h"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "base/limits.h"

namespace jointdec {
namespace {

constexpr std::array kNames = {"pef",         "pfe",     "lexef",    "lexfe",  "rare",
                               "rare_source", "deleted", "inserted", "swapped"};

// The discount of modified Kneser-Ney smoothing (Foster, Kuhn and Johnson 2006). It is clamped,
// because the counts of a tiny or repetitive corpus give estimates that make no sense.
double discount(const CountsOfCounts& seen, size_t count) {
  if (std::ranges::count(seen, 0) > 0) return 0.5;
  const double y = seen[0] / (seen[0] + 2.0 * seen[1]);
  return std::clamp(count - (count + 1) * y * seen[count] / seen[count - 1], 0.0, 0.95 * count);
}

double unaligned_words(const std::vector<Symbol>& side, const std::vector<WordLink>& links,
                       uint32_t WordLink::* end) {
  auto unaligned = std::ranges::count_if(side, symbol::is_word);
  std::bitset<limits::kRuleSymbols> aligned;
  for (const WordLink& link : links) {
    unaligned -= !aligned[link.*end];
    aligned[link.*end] = true;
  }
  return static_cast<double>(unaligned);
}

bool swaps_variables(const std::vector<Symbol>& target) {
  uint32_t next = 0;
  return std::ranges::any_of(
      target, [&](Symbol each) { return !symbol::is_word(each) && symbol::id(each) != next++; });
}

}  // namespace

Vocabulary RuleFeatures::names() {
  Vocabulary names;
  for (const char* name : kNames) names.add(name);
  return names;
}

RuleFeatures::RuleFeatures(const CountsOfCounts& seen)
    : discounts_{discount(seen, 1), discount(seen, 2), discount(seen, 3)} {}

void RuleFeatures::fill(TableRule& rule, const RuleCounts& counts,
                        uint64_t source_side_count) const {
  const double discounted = counts.rule - discounts_[std::min<uint64_t>(counts.rule, 3) - 1];
  const std::array<double, kNames.size()> values = {
      std::log(discounted / source_side_count),
      std::log(discounted / counts.target_side),
      counts.lexical.target_given_source,
      counts.lexical.source_given_target,
      1.0 / counts.rule,  // Chen, Kuhn, Foster and Johnson 2011
      1.0 / source_side_count,
      unaligned_words(rule.source, rule.alignment, &WordLink::source),
      unaligned_words(rule.target, rule.alignment, &WordLink::target),
      swaps_variables(rule.target) ? 1.0 : 0.0,
  };
  rule.features.resize(values.size());
  for (uint32_t id = 0; id < values.size(); ++id) {
    rule.features[id] = {id, static_cast<float>(values[id])};
  }
}

}  // namespace jointdec
