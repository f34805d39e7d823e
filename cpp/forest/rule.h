// A rule as hyperedges carry it: in the ids of the run, and scored under its weights.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/table_rule.h"

namespace jointdec {

enum class RuleKind : uint8_t {
  kTable,
  kUnknown,  // a copy of a word, or a tree node's fallback
  kGlue,
  kGoal,
  kLink,  // passes its one tail on unchanged, so that a node can be the union of others
  kGlossary,
  kJoin,  // of a phrase model: two neighbours, in order or swapped
};

// Users and saved forests know the kinds by these names.
inline constexpr std::string_view kRuleKindNames[] = {"table", "unknown",  "glue", "goal",
                                                      "link",  "glossary", "join"};
inline std::string_view name_of(RuleKind kind) { return kRuleKindNames[static_cast<size_t>(kind)]; }

inline constexpr int kNoModel = -1;

struct Rule;

struct RuleDetails {
  std::string text;  // both sides, in the dialect of the rule's model
  std::vector<WordLink> alignment;
};

// Where some rules came from. It rebuilds their features and text on demand, so that a Rule holds
// only what the search needs.
class RuleOrigin {
 public:
  RuleOrigin(RuleKind kind, int model) : kind(kind), model(model) {}
  virtual ~RuleOrigin() = default;

  // Appends all features but `words` and the language model's. An id may come twice.
  virtual void append_features(const Rule& rule, std::vector<FeatureValue>& features) const = 0;
  virtual RuleDetails details(const Rule& rule) const = 0;
  // The alignment alone, for origins that can give it faster than the text.
  virtual std::vector<WordLink> links(const Rule& rule) const { return details(rule).alignment; }

  const RuleKind kind;
  const int model;  // an index into RunNames::models, or kNoModel
};

struct Rule {
  double score;  // weights · features, before the language models'
  // The weighted LM score of the rule's own words, without any context.
  float lm_estimate;
  uint16_t size;
  uint16_t lm_oov;
  const Symbol* symbols;  // the target side twice: in the run's word ids, then in the LM's
  const RuleOrigin* origin;
  std::string_view record;  // data that only the origin interprets

  double estimate() const { return score + lm_estimate; }
  std::span<const Symbol> target() const { return {symbols, size}; }
  std::span<const Symbol> lm_target() const { return {symbols + size, size}; }
};

// The origin of rules that stand in no table. A rule's record is its text, and its words are
// copies of the source's.
class BuiltInOrigin : public RuleOrigin {
 public:
  BuiltInOrigin(RuleKind kind, int model, std::vector<FeatureValue> features)
      : RuleOrigin(kind, model), features_(std::move(features)) {}

  const std::vector<FeatureValue>& features() const { return features_; }
  void append_features(const Rule&, std::vector<FeatureValue>& features) const override {
    features.insert(features.end(), features_.begin(), features_.end());
  }
  RuleDetails details(const Rule& rule) const override {
    RuleDetails details{std::string(rule.record), {}};
    const uint32_t words = std::ranges::count_if(rule.target(), symbol::is_word);
    for (uint32_t word = 0; word < words; ++word) details.alignment.push_back({word, word});
    return details;
  }

 private:
  std::vector<FeatureValue> features_;
};

// The rule of kind kLink.
const Rule& link_rule();

}  // namespace jointdec
