// Reading and writing the nodes of an index, as index_format.h describes them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "grammar/rule_source.h"
#include "index/side_rules.h"

namespace jointdec {

class StoredNode {
 public:
  // Empty bytes are a node without rules or children.
  StoredNode(const PackedRules& index, std::string_view bytes);

  struct Child {
    std::string_view node, pairs;  // either may be empty
  };
  std::optional<Child> child(Symbol symbol) const;
  std::vector<Symbol> symbols() const;

  bool has_rules() const { return !rules_.empty(); }
  bool is_cut() const { return rules_.front() & 1; }
  // With their counts.
  void read_rules(const std::vector<Symbol>& source, bool has_labels, SideRules& rules) const;

 private:
  const PackedRules& index_;
  std::string_view rules_, blocks_, children_;
  uint32_t child_count_ = 0;
};

struct ChildToStore {
  Symbol symbol;
  uint64_t node;      // its offset, or 0 for none
  std::string pairs;  // see put_pairs
};

void put_pairs(std::string& out, std::span<const uint32_t> rising);
void put_side_count(std::string& out, uint64_t count, bool is_cut);
void put_counted_rule(std::string& out, const TableRule& rule, const RuleCounts& counts);
// `rules` is empty, or a side count and its rules. Returns the node's offset.
uint64_t write_node(PackedFileWriter& file, std::string_view rules,
                    std::span<const ChildToStore> children);

}  // namespace jointdec
