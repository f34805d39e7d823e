#include "models/sentence.h"

namespace jointdec {

Sentence::Sentence(ForestContext& context, const RuleScorer& scorer,
                   std::shared_ptr<RuleCache> cache, const Stop& stop)
    : stop(stop),
      context_(context),
      scorer_(scorer),
      cache_(*cache),
      are_pieces_(context.source.size()),
      kept_widths_(context.source.size()) {
  context.rule_owners.push_back(std::move(cache));
  context.rule_owners.push_back(arena_);
}

std::span<const Rule> Sentence::make_rule(const BuiltInOrigin& origin,
                                          std::span<const Symbol> target, std::string_view text) {
  for (Symbol part : target) {
    if (!symbol::is_word(part)) {
      target_.push_back(part), lm_target_.push_back(part);
    } else if (!is_piece(symbol::id(part))) {
      push_word(words()[symbol::id(part)]);
    }
  }
  return finish_rule(origin, text);
}

std::span<const Rule> Sentence::make_rule(const BuiltInOrigin& origin,
                                          std::span<const std::string> target,
                                          std::string_view text) {
  for (const std::string& word : target) push_word(word);
  return finish_rule(origin, text);
}

void Sentence::push_word(const std::string& word) {
  if (context_.find_target_word(word) == Vocabulary::kAbsent) context_.copied_words.add(word);
  target_.push_back(symbol::word(context_.find_target_word(word)));
  lm_target_.push_back(symbol::word(scorer_.lm_id(word)));
}

std::span<const Rule> Sentence::finish_rule(const BuiltInOrigin& origin, std::string_view text) {
  target_.insert(target_.end(), lm_target_.begin(), lm_target_.end());
  const Rule& rule = scorer_.make_rule(origin, target_, text, *arena_);
  target_.clear(), lm_target_.clear();
  return {&rule, 1};
}

}  // namespace jointdec
