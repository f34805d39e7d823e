// Where a model's rules come from: a whole table, an index of a corpus, or learnt pairs.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/bytes.h"
#include "grammar/kind.h"
#include "grammar/packed_file.h"
#include "grammar/table_rule.h"

namespace jointdec {

// To the search, each source is a trie of source sides. It never changes, so threads may share it.
class RuleSource {
 public:
  // A default node is false: no source side has this prefix. A source that has yet to find out
  // whether a node has children or groups gives a count of 1.
  struct Node {
    const char* data = nullptr;  // for the source to interpret
    uint32_t child_count = 0, group_count = 0;
    explicit operator bool() const { return data != nullptr; }
  };

  // A group is the rules with one source side and one list of labels.
  struct Groups {
    std::string_view bytes;  // as put_group writes them, in rising order of their labels
    bool is_lasting;         // whether they live as long as the source, or just to the next call
  };

  // One thread's way through the trie, for one sentence. Its nodes live as long as it does.
  class Cursor {
   public:
    virtual ~Cursor() = default;
    virtual Node root() = 0;
    virtual Node child(Node node, Symbol symbol) = 0;
    // Rules that are unlikely to be among the best `table_limit` of their group may be missing.
    virtual Groups rules(Node node, size_t table_limit) = 0;
    // Stands for the node's source side, in all cursors of this source.
    virtual uint64_t key(Node node) const = 0;
  };

  virtual ~RuleSource() = default;
  // Neither the source nor `stop` may end before the cursor.
  virtual std::unique_ptr<Cursor> cursor(const Stop& stop) const = 0;
  // The symbols with which source sides of tree fragments begin.
  virtual std::vector<Symbol> first_symbols() const { return {}; }
  virtual bool suits(const Kind& kind) const = 0;
  virtual bool is_flat() const { return false; }

  const std::string& name() const { return name_; }
  SourceShape shape() const { return shape_; }
  const TableNames& names() const { return names_; }

  // These read a group, and check it against the names:
  //   ByteReader group = source.reader(groups.string());
  //   uint32_t count = source.read_group_head(group, rule);  // sets source and labels
  //   source.read_rule(group, rule);                         // count times; sets the rest
  ByteReader reader(std::string_view bytes) const { return {bytes, name_}; }
  uint32_t read_group_head(ByteReader& group, TableRule& rule) const;
  void read_rule(ByteReader& group, TableRule& rule) const;
  void read_rule_without_links(ByteReader& group, TableRule& rule) const;
  // The first part of read_rule.
  void append_features(ByteReader& group, std::vector<FeatureValue>& features) const;

 protected:
  RuleSource(std::string name, SourceShape shape, TableNames names)
      : name_(std::move(name)), shape_(shape), names_(std::move(names)) {}

 private:
  bool is_source_side(const std::vector<Symbol>& source) const;
  void read_features_and_target(ByteReader& group, TableRule& rule) const;

  std::string name_;
  SourceShape shape_;
  TableNames names_;
};

// A source in a file. Any call may throw Error if the file is damaged.
class PackedRules : public RuleSource {
 public:
  const PackedFile& file() const { return file_; }

 protected:
  explicit PackedRules(PackedFile file)
      : RuleSource(file.name(), file.shape(), file.take_names()), file_(std::move(file)) {}

 private:
  PackedFile file_;
};

void put_rule(std::string& out, const TableRule& rule);
// `rules` is what put_rule wrote for each of `count` rules.
void put_group(std::string& out, const std::vector<Symbol>& source,
               const std::vector<WordId>& labels, uint64_t count, std::string_view rules);

}  // namespace jointdec
