#include "models/sentence.h"

namespace jointdec {

Sentence::Sentence(ForestContext& context, const RuleScorer& scorer,
                   std::shared_ptr<RuleCache> cache, const Stop& stop)
    : stop(stop), context_(context), scorer_(scorer), cache_(*cache) {
  context.rule_owners.push_back(std::move(cache));
  context.rule_owners.push_back(arena_);
}

std::span<const Rule> Sentence::make_rule(const BuiltInOrigin& origin,
                                          std::span<const Symbol> target, std::string_view text) {
  std::vector<Symbol>& symbols = scratch_.symbols;
  symbols.resize(2 * target.size());
  for (size_t at = 0; at < target.size(); ++at) {
    symbols[at] = symbols[target.size() + at] = target[at];
    if (!symbol::is_word(target[at])) continue;
    const std::string& word = words()[symbol::id(target[at])];
    if (context_.find_target_word(word) == Vocabulary::kAbsent) context_.copied_words.add(word);
    symbols[at] = symbol::word(context_.find_target_word(word));
    symbols[target.size() + at] = symbol::word(scorer_.lm_id(word));
  }
  return {&scorer_.make_rule(origin, symbols, text, *arena_), 1};
}

}  // namespace jointdec
