#pragma once

#include <string>
#include <vector>

#include "grammar/packed_file.h"

namespace jointdec {

// Writes a packed table in one pass. It holds only the rules of the current source side and of
// its prefixes.
class TableWriter {
 public:
  // With an empty path the table is made in memory, and finish() returns it.
  TableWriter(SourceShape shape, std::string path);

  // Rules must come in rising order of (source, labels), as std::vector compares them.
  // Among equals, the earlier rule wins ties in the search.
  void add(const TableRule& rule);
  std::string finish(const TableNames& names);

 private:
  struct OpenNode {
    std::string symbols, offsets, groups;
    uint32_t group_count = 0;
  };

  void close_group();
  uint64_t write_node(const OpenNode& node);
  void close_nodes(size_t depth);

  PackedFileWriter file_;
  uint64_t rule_count_ = 0;
  std::vector<OpenNode> open_{1};  // the root, then one for each symbol of source_
  std::vector<Symbol> source_;
  std::vector<WordId> labels_;
  std::string group_rules_;
  uint64_t group_size_ = 0;
};

}  // namespace jointdec
