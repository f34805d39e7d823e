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

  const RuleCache::Entry& rules(const Grammar& grammar, RuleSource::Cursor& cursor,
                                RuleSource::Node node, size_t arity) {
    return grammar.rules(cursor, node, arity, cache_, scratch_);
  }

  // The two steps in which the cache finds the rules of a cursor's key.
  void prefetch_bucket(uint64_t key) const { cache_.prefetch_bucket(key); }
  void prefetch_rules(uint64_t key) const { cache_.prefetch_entry(key); }

  // A rule for this sentence alone. A word in `target` is the position of a word to copy. A
  // piece of a longer word is dropped instead, since a word is never half copied.
  std::span<const Rule> make_rule(const BuiltInOrigin& origin, std::span<const Symbol> target,
                                  std::string_view text);

  // A rule for this sentence alone that writes these words.
  std::span<const Rule> make_rule(const BuiltInOrigin& origin, std::span<const std::string> target,
                                  std::string_view text);

  void mark_pieces(Span word) { std::fill_n(&are_pieces_[word.begin], word.width(), true); }
  // Says that the word's copy takes the place of the edge that would drop its first piece.
  void mark_kept(Span word) { kept_widths_[word.begin] = word.width(); }
  // The width of such a word that starts here, or 0.
  uint32_t kept_width(uint32_t position) const { return kept_widths_[position]; }
  bool is_piece(uint32_t position) const { return are_pieces_[position]; }

  // Lives as long as the sentence's forests.
  Arena& arena() { return *arena_; }

  const Stop& stop;

 private:
  void push_word(const std::string& word);
  std::span<const Rule> finish_rule(const BuiltInOrigin& origin, std::string_view text);

  ForestContext& context_;
  const RuleScorer& scorer_;
  RuleCache& cache_;
  std::shared_ptr<Arena> arena_ = std::make_shared<Arena>();
  Grammar::Scratch scratch_;
  std::vector<char> are_pieces_;
  std::vector<uint32_t> kept_widths_;
  std::vector<Symbol> target_, lm_target_;  // of the rule that is being made
};

}  // namespace jointdec
