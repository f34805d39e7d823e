#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "features/rule_rescorer.h"
#include "models/model.h"
#include "models/word_copies.h"

namespace jointdec {

enum class Sharing { kEdge, kNode };

// Source words that must be translated in one of some given ways.
struct Term {
  Span span;
  std::vector<std::vector<std::string>> translations;
};

// What is to be translated. The tree is empty if there is none, and else has `words` as leaves.
struct Source {
  std::vector<std::string> words;
  Tree tree;
  std::vector<Term> terms = {};       // in order, without overlaps
  std::vector<WordCopy> copies = {};  // likewise, and outside the terms
};

// The models of a run, in their groups, under one set of weights. Threads may share it.
class ModelSet : public std::enable_shared_from_this<ModelSet> {
 public:
  struct Options {
    Sharing sharing;
    Binarize binarize;
    uint32_t table_limit;         // 0 is none
    bool copies_words = false;    // whether sources may offer copies, which adds their features
    bool respells_words = false;  // likewise for those copies' respellings
    // Features of all models' rules, each with the name that stands before those of its values.
    std::vector<std::pair<std::string, std::shared_ptr<const RuleFeature>>> features = {};
  };

  ModelSet(const std::vector<ModelSpec>& specs, LanguageModels lms, Weights weights,
           Options options);

  const RunNames& names() const { return *scorer_.names(); }
  const RuleScorer& scorer() const { return scorer_; }
  const LanguageModels& lms() const { return scorer_.lms(); }

  // How many of the words no table has on a source side.
  size_t count_unknown(const std::vector<std::string>& words) const;
  // Tree-targeted groups keep about `edge_limit` edges on each span and tree node; 0 is all.
  Forest match(const Source& source, uint32_t edge_limit, const Stop& stop) const;

 private:
  const Rule& add_rule(RuleKind kind, const std::vector<std::string>& features, uint32_t arity,
                       std::string_view text);
  void add_feature(const std::string& prefix, std::shared_ptr<const RuleFeature> feature,
                   std::span<const int> models);
  std::optional<Forest> try_match(const Source& source, uint32_t edge_limit, bool strict,
                                  const Stop& stop) const;
  NodeId match_group(int group, const Source& source, uint32_t edge_limit, bool strict,
                     Sentence& sentence, Forest& forest) const;
  std::shared_ptr<RuleCache> current_cache() const;

  RuleScorer scorer_;
  Binarize binarize_;
  std::vector<std::unique_ptr<Model>> models_;
  std::deque<WordCopyOrigin> copy_origins_, respelling_origins_;  // by model, or none
  RuleRescorer rescorer_;
  bool only_tree_models_ = true;

  Arena arena_;
  std::deque<BuiltInOrigin> origins_;
  const Rule *first_piece_ = nullptr, *next_piece_ = nullptr, *empty_goal_ = nullptr;
  std::vector<const Rule*> goals_;  // by group

  mutable std::mutex cache_mutex_;
  mutable std::shared_ptr<RuleCache> cache_;
};

}  // namespace jointdec
