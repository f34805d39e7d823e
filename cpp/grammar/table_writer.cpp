#include "grammar/table_writer.h"

#include <algorithm>
#include <tuple>

#include "grammar/rule_source.h"
#include "grammar/table_format.h"

namespace jointdec {

TableWriter::TableWriter(SourceShape shape, std::string path)
    : file_(table_format::kTableVersion, shape, std::move(path)) {}

void TableWriter::add(const TableRule& rule) {
  const auto order = std::tie(rule.source, rule.labels) <=> std::tie(source_, labels_);
  if (order < 0) throw std::logic_error("rules reached the table writer out of order");
  if (order > 0) {
    close_group();
    close_nodes(std::ranges::mismatch(source_, rule.source).in1 - source_.begin());
    source_ = rule.source;
    labels_ = rule.labels;
    open_.resize(source_.size() + 1);
  }
  put_rule(group_rules_, rule);
  ++group_size_;
  ++rule_count_;
}

void TableWriter::close_group() {
  if (group_size_ == 0) return;
  OpenNode& node = open_.back();
  put_group(node.groups, source_, labels_, group_size_, group_rules_);
  ++node.group_count;
  group_rules_.clear();
  group_size_ = 0;
}

uint64_t TableWriter::write_node(const OpenNode& node) {
  std::string head;
  put_varint(head, node.symbols.size() / sizeof(Symbol));
  put_varint(head, node.group_count);
  const uint64_t offset = file_.append(head);
  for (const std::string* part : {&node.symbols, &node.offsets, &node.groups}) file_.append(*part);
  return offset;
}

void TableWriter::close_nodes(size_t depth) {
  while (open_.size() > depth + 1) {
    const uint64_t offset = write_node(open_.back());
    open_.pop_back();
    put_fixed(open_.back().symbols, source_[open_.size() - 1]);
    open_.back().offsets.append(reinterpret_cast<const char*>(&offset), table_format::kOffsetBytes);
  }
}

std::string TableWriter::finish(const TableNames& names) {
  close_group();
  close_nodes(0);
  return file_.finish(names, rule_count_, write_node(open_.front()));
}

}  // namespace jointdec
