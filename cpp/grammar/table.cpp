#include "grammar/table.h"

#include "grammar/table_format.h"

namespace jointdec {
namespace {

using table_format::kOffsetBytes;

constexpr size_t kChildBytes = sizeof(Symbol) + kOffsetBytes;

class TableCursor final : public RuleSource::Cursor {
 public:
  using Node = RuleSource::Node;
  explicit TableCursor(const Table& table) : table_(table) {}

  Node root() override { return table_.root(); }
  Node child(Node node, Symbol symbol) override { return table_.child(node, symbol); }
  RuleSource::Groups rules(Node node, size_t) override { return {table_.groups(node), true}; }
  uint64_t key(Node node) const override { return reinterpret_cast<uintptr_t>(node.data); }

 private:
  const Table& table_;
};

}  // namespace

Table::Table(PackedFile packed) : PackedRules(std::move(packed)) {
  if (file().version() != table_format::kTableVersion) {
    throw Error(name(), ": this is an index of a corpus, where a whole table is needed");
  }
  Node node = root_ = node_at(file().root());
  while (node.group_count == 0 && node.child_count > 0) node = child_at(node, 0);
  if (node.group_count == 0) return;
  ByteReader group = reader(reader(groups(node)).string());
  read_group_head(group, first_rule_);
}

std::unique_ptr<RuleSource::Cursor> Table::cursor(const Stop&) const {
  return std::make_unique<TableCursor>(*this);
}

std::vector<Symbol> Table::first_symbols() const {
  std::vector<Symbol> symbols;
  for (uint32_t at = 0; at < root_.child_count; ++at) symbols.push_back(symbol_at(root_, at));
  return symbols;
}

bool Table::suits(const Kind& kind) const {
  return shape() == kind.shape &&
         (rule_count() == 0 || first_rule_.labels.empty() != kind.has_labels) &&
         (kind.has_tails || !child(root_, symbol::kGap));
}

Table::Node Table::node_at(uint64_t offset) const {
  ByteReader in = reader(file().bytes());
  in.take(offset);
  const char* start = in.rest().data();
  in.require(file().checker().is_sound_ahead(start, 2 * kMostVarintBytes));
  Node node;
  node.child_count = in.count();
  node.group_count = in.count();
  node.data = in.take(node.child_count * kChildBytes).data();
  in.require(file().checker().is_sound(start, in.rest().data()));
  return node;
}

Table::Node Table::child_at(Node node, uint32_t index) const {
  uint64_t offset = 0;
  std::memcpy(&offset, node.data + node.child_count * sizeof(Symbol) + index * kOffsetBytes,
              kOffsetBytes);
  const Node child = node_at(offset);
  reader({}).require(child.data < node.data);
  return child;
}

Table::Node Table::child(Node node, Symbol symbol) const {
  if (node.child_count == 0) return {};
  uint32_t first = 0;
  for (uint32_t count = node.child_count; count > 1; count -= count / 2) {
    first += symbol_at(node, first + count / 2) <= symbol ? count / 2 : 0;
  }
  return symbol_at(node, first) == symbol ? child_at(node, first) : Node();
}

std::string_view Table::groups(Node node) const {
  const std::string_view bytes = file().bytes();
  const char* first = node.data + node.child_count * kChildBytes;
  ByteReader in = reader(bytes.substr(first - bytes.data()));
  for (uint32_t left = node.group_count; left > 0; --left) {
    in.require(file().checker().is_sound_ahead(in.rest().data(), kMostVarintBytes));
    in.string();
  }
  in.require(file().checker().is_sound(first, in.rest().data()));
  return {first, in.rest().data()};
}

void Table::for_each_rule(Node node, const std::function<void(const TableRule&)>& visit) const {
  TableRule rule;
  for (ByteReader all = reader(groups(node)); !all.rest().empty();) {
    ByteReader group = reader(all.string());
    for (uint32_t left = read_group_head(group, rule); left > 0; --left) {
      read_rule(group, rule);
      visit(rule);
    }
  }
}

void Table::for_each_rule(const std::function<void(const TableRule&)>& visit) const {
  size_t node_count = 0;
  for (std::vector<Node> agenda{root_}; !agenda.empty();) {
    const Node node = agenda.back();
    agenda.pop_back();
    // Damaged nodes could share their children.
    reader({}).require(++node_count < file().bytes().size());
    for_each_rule(node, visit);
    for (uint32_t i = node.child_count; i-- > 0;) agenda.push_back(child_at(node, i));
  }
}

}  // namespace jointdec
