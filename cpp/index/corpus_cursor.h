#pragma once

#include <deque>
#include <memory_resource>
#include <optional>
#include <span>
#include <vector>

#include "base/hash_index.h"
#include "grammar/rule_source.h"
#include "index/outline.h"
#include "index/side_rules.h"

namespace jointdec {

// Walks the trie of a corpus's source sides by matching them on the corpus, and extracts their
// rules where they match (Lopez 2008). A subclass says in which pairs to look.
class CorpusCursor : public RuleSource::Cursor {
 public:
  using Node = RuleSource::Node;

  Node root() final { return node_of(prefixes_.front()); }
  Node child(Node node, Symbol symbol) final;
  uint64_t key(Node node) const final { return prefix_at(node).key; }

 protected:
  // A place where a prefix matches.
  struct Site {
    const Cell *begin, *end;
    uint32_t pair;
    uint32_t frontier_nodes;  // that a fragment holds, apart from its variables
  };

  // The first symbols of a source side.
  struct Prefix {
    // A common prefix is not looked for. Below it, a listed one has a list of the pairs to look in,
    // and below that each prefix narrows down its parent's sites.
    enum Reach : uint8_t { kAbsent, kCommon, kListed, kNarrowed };

    Prefix* parent = nullptr;
    Symbol symbol = 0;
    uint64_t key = 0;
    uint32_t symbols = 0, words = 0, tails = 0, touching_gaps = 0, open_brackets = 0;
    Reach reach = kCommon;
    bool may_have_rules = false;
    std::string_view stored = {}, list = {};  // for the subclass
    std::optional<std::span<const Site>> sites = {};
  };

  CorpusCursor(const Extractor& extractor, const Stop& stop, std::string_view stored_root);

  // The prefix comes with kAbsent as its reach if its parent is common, and else with kNarrowed.
  virtual void look_up(Prefix& prefix) = 0;
  // In rising order. For a common prefix, these are all pairs.
  virtual void list_pairs(const Prefix& prefix, std::vector<uint32_t>& pairs) = 0;
  virtual const Cell* outline(uint32_t pair) = 0;
  virtual void read(uint32_t index, SentencePair& pair) = 0;
  // Says that the pair will soon be read.
  virtual void prefetch(uint32_t) {}

  static Prefix& prefix_at(Node node) {
    return *reinterpret_cast<Prefix*>(const_cast<char*>(node.data));
  }
  // Sets `side_` to the prefix's symbols.
  void spell(const Prefix& prefix);
  // Fills `rules_` with the rules of a source side and their counts. It goes from the last pair to
  // the first, and stops once it has `enough` occurrences.
  void extract(Prefix& prefix, uint64_t enough = UINT64_MAX);
  // Reads a pair into `pair_` and `alignment_`.
  void load(uint32_t pair);

  const Extractor& extractor_;
  std::vector<Symbol> side_;
  SideRules rules_;
  SentencePair pair_;
  PairAlignment alignment_{pair_};

 private:
  Node node_of(const Prefix& prefix) const;
  bool is_within_limits(const Prefix& prefix) const;
  std::span<const Site> sites(Prefix& prefix);
  // These three follow the prefix that was last spelled.
  void find_sites(uint32_t pair, const Cell* outline);
  void find_sites_after_gap(uint32_t pair, const Cell* outline);
  template <class Visit>
  void for_each_match(Site site, size_t depth, const Visit& visit);
  template <class Visit>
  void for_each_step(Site site, const Prefix& next, const Visit& visit) const;
  void extract_at(std::span<const Site> sites, uint64_t enough);

  const Stop& stop_;
  std::deque<Prefix> prefixes_{1};
  HashIndex known_;  // positions in prefixes_, by key
  std::pmr::monotonic_buffer_resource arena_{1 << 16};
  std::vector<const Prefix*> path_;
  std::vector<uint32_t> pairs_;
  std::vector<const Cell*> outlines_;
  std::vector<Site> found_;
  std::vector<std::pair<const Cell*, const Cell*>> tails_;
  std::vector<Span> tail_spans_;
  TableRule scratch_;
  uint32_t loaded_ = UINT32_MAX;
};

}  // namespace jointdec
