#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/stop.h"
#include "forest/forest.h"
#include "models/grammar.h"

namespace jointdec {

// The label of the nodes of a tree that stands in for a failed parse. No real tree has it.
inline constexpr std::string_view kUnparsedLabel = "";

// One sentence while the models match it: its words and tree, and the supply of rules.
class Sentence {
 public:
  Sentence(ForestContext& context, const RuleScorer& scorer, std::shared_ptr<RuleCache> cache,
           const Stop& stop);

  const std::vector<std::string>& words() const { return context_.source; }
  const Tree& tree() const { return context_.tree; }

  const RuleCache::Entry& rules(const Grammar& grammar, Table::Node node, size_t arity) {
    return grammar.rules(node, arity, cache_, scratch_);
  }

  // A rule for this sentence alone. A word in `target` is the position of a word to copy.
  std::span<const Rule> make_rule(const BuiltInOrigin& origin, std::span<const Symbol> target,
                                  std::string_view text);

  // Lives as long as the sentence's forests.
  Arena& arena() { return *arena_; }

  const Stop& stop;

 private:
  ForestContext& context_;
  const RuleScorer& scorer_;
  RuleCache& cache_;
  std::shared_ptr<Arena> arena_ = std::make_shared<Arena>();
  Grammar::Scratch scratch_;
};

}  // namespace jointdec
