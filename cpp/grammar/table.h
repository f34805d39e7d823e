#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/stop.h"
#include "grammar/bytes.h"
#include "grammar/checksums.h"
#include "grammar/kind.h"
#include "grammar/table_rule.h"

namespace jointdec {

// A packed rule table. Only its names are read at first; the rest is checked as it is used, so
// any call may throw Error for a damaged file.
class Table {
 public:
  // A node of the trie of source sides. A default one is false: there is no such prefix.
  struct Node {
    const char* symbols = nullptr;
    uint32_t child_count = 0, group_count = 0;
    explicit operator bool() const { return symbols != nullptr; }
  };

  static std::shared_ptr<Table> open(const std::string& path);
  static std::shared_ptr<Table> from_bytes(std::string bytes, std::string name);

  const std::string& name() const { return name_; }
  SourceShape shape() const { return shape_; }
  // All rules of a table are alike in these.
  bool has_labels() const { return !first_rule_.labels.empty(); }
  bool is_flat() const { return std::ranges::count(first_rule_.source, symbol::kFlat) > 0; }
  bool suits(const Kind& kind) const;
  const TableNames& names() const { return names_; }
  uint64_t rule_count() const { return rule_count_; }
  // Loads the whole file, and compares it with its checksums.
  void check(const Stop& stop) const;
  // The whole file, once `check` has loaded it.
  std::string_view bytes() const { return bytes_; }

  Node root() const { return root_; }
  Node child(Node node, Symbol symbol) const;
  Node child_at(Node node, uint32_t index) const;
  Symbol symbol_at(Node node, uint32_t index) const {
    return load_fixed<Symbol>(node.symbols + index * sizeof(Symbol));
  }

  // A group is the rules with one source side and one list of labels. Read it like this:
  //   ByteReader groups = table.groups(node);
  //   ByteReader group = table.next_group(groups);         // node.group_count times
  //   uint32_t count = table.read_group_head(group, rule);  // sets source and labels
  //   table.read_rule(group, rule);                         // count times; sets the rest
  ByteReader groups(Node node) const;
  ByteReader next_group(ByteReader& groups) const;
  uint32_t read_group_head(ByteReader& group, TableRule& rule) const;
  void read_rule(ByteReader& group, TableRule& rule) const;
  void read_rule_without_links(ByteReader& group, TableRule& rule) const;
  // The first part of read_rule.
  void append_features(ByteReader& group, std::vector<FeatureValue>& features) const;
  ByteReader reader_at(const char* position) const;

  void for_each_rule(const std::function<void(const TableRule&)>& visit) const;

 private:
  Table(std::shared_ptr<const void> storage, const FileImage* file, std::string_view bytes,
        std::string name);
  std::string_view load(std::string_view part) const;
  void read_names_and_checksums(uint64_t offset);
  Node node_at(uint64_t offset) const;
  bool is_source_side(const std::vector<Symbol>& source) const;
  void read_features_and_target(ByteReader& group, TableRule& rule) const;

  std::shared_ptr<const void> storage_;
  const FileImage* file_;          // null if the bytes are all in memory
  std::string_view bytes_, body_;  // the body ends with the names
  BlockChecker checker_;
  std::string name_;
  SourceShape shape_;
  TableNames names_;
  uint64_t rule_count_;
  Node root_;
  TableRule first_rule_;  // its source and labels
};

}  // namespace jointdec
