#pragma once

#include <functional>
#include <map>
#include <string_view>

#include "grammar/table.h"
#include "grammar/tree.h"

namespace jointdec {

// Collects the rules of a table whose source sides match somewhere in an input.
class RuleFilter {
 public:
  explicit RuleFilter(const Table& table) : table_(table) {}

  void add_sentence(std::string_view sentence, uint32_t max_span);
  void add_tree(const Tree& tree);  // binarised as the table's fragments are

  void for_each_rule(const std::function<void(const TableRule&)>& visit) const;

 private:
  using NodeSet = std::map<const char*, Table::Node>;  // in the table's order

  Table::Node child(Table::Node node, Symbol (*make)(WordId), std::string_view name) const;

  const Table& table_;
  NodeSet matched_;
};

}  // namespace jointdec
