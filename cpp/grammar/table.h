#pragma once

#include <functional>
#include <memory>
#include <string>

#include "grammar/rule_source.h"

namespace jointdec {

// A packed table that holds every rule with its features.
class Table final : public PackedRules {
 public:
  explicit Table(PackedFile file);
  static std::shared_ptr<Table> from_bytes(std::string bytes, std::string name) {
    return std::make_shared<Table>(PackedFile::from_bytes(std::move(bytes), std::move(name)));
  }

  std::unique_ptr<Cursor> cursor(const Stop& stop) const override;
  std::vector<Symbol> first_symbols() const override;
  bool suits(const Kind& kind) const override;
  bool is_flat() const override {
    return std::ranges::count(first_rule_.source, symbol::kFlat) > 0;
  }
  uint64_t rule_count() const { return file().rule_count(); }

  Node root() const { return root_; }
  Node child(Node node, Symbol symbol) const;
  Node child_at(Node node, uint32_t index) const;
  Symbol symbol_at(Node node, uint32_t index) const {
    return load_fixed<Symbol>(node.data + index * sizeof(Symbol));
  }
  std::string_view groups(Node node) const;

  void for_each_rule(Node node, const std::function<void(const TableRule&)>& visit) const;
  void for_each_rule(const std::function<void(const TableRule&)>& visit) const;

 private:
  Node node_at(uint64_t offset) const;

  Node root_;
  TableRule first_rule_;  // Its source and labels show the form that all rules have.
};

}  // namespace jointdec
