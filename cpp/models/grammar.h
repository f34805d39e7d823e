#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "grammar/kind.h"
#include "grammar/rule_source.h"
#include "models/rule_cache.h"
#include "models/rule_scorer.h"

namespace jointdec {

// The name of a table's feature, without the model's prefix. A name that clashes with a built-in
// feature gets "table_" in front.
std::string table_feature_name(std::string_view name);

// A model's source of rules, joined to the ids and weights of a run.
class Grammar final : public RuleOrigin {
 public:
  Grammar(int model, std::shared_ptr<const RuleSource> table, const Kind& kind,
          uint32_t table_limit, bool match_entities, RuleScorer& scorer);

  const RuleSource& table() const { return *table_; }
  bool has_labels() const { return has_labels_; }

  // The id of a word or label among the symbols of the source sides. An unknown name gets an unused
  // id, which matches no rule.
  WordId source_id(std::string_view name) const;
  bool has_source_word(std::string_view word) const {
    return source_id(word) < table_->names().source.size();
  }

  // What one thread reuses between calls of rules().
  struct Scratch {
    TableRule stored;
    std::vector<Rule> rules, heap;
    std::vector<uint32_t> groups;
    std::vector<Symbol> symbols;
    std::string records, group;
  };
  // The rules at a trie node, cut to the table limit and sorted best first within each list of
  // labels. There may be none. `arity` is the number of tails that the match has.
  const RuleCache::Entry& rules(RuleSource::Cursor& cursor, RuleSource::Node node, size_t arity,
                                RuleCache& cache, Scratch& scratch) const;

  void append_features(const Rule& rule, std::vector<FeatureValue>& features) const override;
  RuleDetails details(const Rule& rule) const override;
  std::vector<WordLink> links(const Rule& rule) const override;

 private:
  void select(RuleSource::Groups groups, RuleCache& cache, Scratch& scratch) const;
  void select_in_group(ByteReader& groups, Scratch& scratch, std::vector<Rule>& best) const;
  void keep_records(std::span<Rule> rules, RuleCache& cache, Scratch& scratch) const;
  ByteReader reader_at(const Rule& rule) const;
  const TableRule& read_whole(const Rule& rule) const;

  std::shared_ptr<const RuleSource> table_;
  bool has_labels_, match_entities_;
  size_t table_limit_;
  const RuleScorer& scorer_;
  uint32_t rules_feature_;
  std::vector<uint32_t> feature_ids_;  // the run's, by the table's
  std::vector<WordId> word_ids_;
  std::vector<Label> label_ids_;
};

}  // namespace jointdec
