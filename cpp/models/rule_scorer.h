#pragma once

#include <map>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include "forest/context.h"
#include "forest/rule.h"
#include "lm/language_model.h"
#include "models/label.h"

namespace jointdec {

using Weights = std::map<std::string, double, std::less<>>;
using Arena = std::pmr::monotonic_buffer_resource;

template <class T>
std::span<T> allocate(Arena& arena, size_t count) {
  return {static_cast<T*>(arena.allocate(count * sizeof(T), alignof(T))), count};
}

// Numbers a run's features, target words and labels while its models are set up, and afterwards
// scores their rules.
class RuleScorer {
 public:
  RuleScorer(Weights weights, LanguageModels lms);

  uint32_t add_feature(std::string_view name);
  WordId add_target_word(std::string_view word);
  Label add_label(std::string_view label) { return labels_.add(label); }
  // Its rules have each of the features with the value 1.
  BuiltInOrigin add_origin(RuleKind kind, int model, const std::vector<std::string>& features);

  const std::shared_ptr<RunNames>& names() const { return names_; }
  const Vocabulary& labels() const { return labels_; }
  const LanguageModels& lms() const { return lms_; }
  WordId lm_id(WordId word) const { return lm_ids_[word]; }
  WordId lm_id(std::string_view word) const { return lms_.words ? lms_.words->index(word) : 0; }

  // Adds the `words` feature to the score of a rule whose symbols are set, and starts its LM
  // estimate with the cost of `lm_oov`.
  void score_words(Rule& rule) const;
  // Adds the language models' scores to the estimate, after score_words. This is the costly step,
  // so it stops early once the rule's estimate is below `floor`.
  void estimate_lm(Rule& rule, double floor) const;
  bool lm_only_lowers() const {
    return names_->weight(names_->lm) >= 0 && names_->weight(names_->class_lm) >= 0;
  }

  // `symbols` is the target side twice, as in Rule.
  const Rule& make_rule(const BuiltInOrigin& origin, std::span<const Symbol> symbols,
                        std::string_view text, Arena& arena) const;

 private:
  Weights weights_;
  LanguageModels lms_;
  std::shared_ptr<RunNames> names_ = std::make_shared<RunNames>();
  std::vector<WordId> lm_ids_;
  Vocabulary labels_;
};

}  // namespace jointdec
