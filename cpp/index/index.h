#pragma once

#include <atomic>
#include <memory_resource>
#include <mutex>
#include <vector>

#include "extraction/extractor.h"
#include "extraction/lexicon.h"
#include "extraction/rule_features.h"
#include "grammar/rule_source.h"
#include "index/outline.h"
#include "index/target_counts.h"

namespace jointdec {

// An aligned corpus that gives the rules of the whole table which could be made from it, with the
// same features. Only within a table limit does it leave out a frequent side's unlikely rules.
class Index final : public PackedRules {
 public:
  explicit Index(PackedFile file);

  std::unique_ptr<Cursor> cursor(const Stop& stop) const override;
  std::vector<Symbol> first_symbols() const override;
  bool suits(const Kind& kind) const override;

  const Extractor& extractor() const { return directory_.extractor; }
  const Lexicon& lexicon() const { return lexicon_; }
  uint32_t pair_count() const { return directory_.pair_count; }
  Corpus corpus() const;

 private:
  class IndexCursor;

  struct Directory {
    explicit Directory(const PackedFile& file);

    Extractor extractor;
    CountsOfCounts seen;
    uint32_t kept_rules, pair_count;
    uint64_t pairs, lexicon, targets, first_node;  // offsets
  };

  ByteReader record(uint32_t pair) const;

  const Directory directory_;
  const RuleFeatures features_;
  const Lexicon lexicon_;
  const TargetCounts targets_;

  // Each pair's outline is made when it is first needed.
  struct KnownPair {
    std::atomic<const Cell*> outline;
    std::string_view record;  // set before the outline
  };
  mutable std::vector<KnownPair> known_pairs_;
  mutable std::mutex arena_mutex_;
  mutable std::pmr::monotonic_buffer_resource arena_;
};

// An Index or a Table, as the file says.
std::shared_ptr<PackedRules> open_rules(PackedFile file);

}  // namespace jointdec
