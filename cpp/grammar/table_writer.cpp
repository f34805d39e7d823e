#include "grammar/table_writer.h"

#include <algorithm>
#include <cerrno>
#include <tuple>

#include "base/error.h"
#include "grammar/bytes.h"
#include "grammar/checksums.h"
#include "grammar/table_format.h"

namespace jointdec {
namespace {

constexpr size_t kFlushBytes = 1 << 20;

void put_list(std::string& out, const std::vector<uint32_t>& values) {
  put_varint(out, values.size());
  for (uint32_t value : values) put_varint(out, value);
}

[[noreturn]] void fail_to_write(const std::string& path) {
  throw Error("cannot write ", path, ": ", std::strerror(errno),
              errno == ENOSPC ? "; make room on that disk, and run again" : "");
}

}  // namespace

TableWriter::TableWriter(SourceShape shape, std::string path) : path_(std::move(path)) {
  if (!path_.empty()) {
    file_.reset(std::fopen(path_.c_str(), "wb"));
    if (!file_) fail_to_write(path_);
  }
  out_ = table_format::kMagic;
  put_fixed(out_, table_format::kVersion);
  put_fixed(out_, shape);
}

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
  auto is_stored = [](const FeatureValue& feature) { return feature.value != 0; };
  put_varint(group_rules_, std::ranges::count_if(rule.features, is_stored));
  for (const FeatureValue& feature : rule.features) {
    if (!is_stored(feature)) continue;
    put_varint(group_rules_, feature.id);
    put_fixed(group_rules_, feature.value);
  }
  put_list(group_rules_, rule.target);
  put_varint(group_rules_, rule.alignment.size());
  for (const WordLink& link : rule.alignment) {
    put_varint(group_rules_, link.source);
    put_varint(group_rules_, link.target);
  }
  ++group_size_;
  ++rule_count_;
}

void TableWriter::close_group() {
  if (group_size_ == 0) return;
  std::string head;
  put_list(head, source_);
  put_list(head, labels_);
  put_varint(head, group_size_);
  OpenNode& node = open_.back();
  put_varint(node.groups, head.size() + group_rules_.size());
  node.groups.append(head).append(group_rules_);
  ++node.group_count;
  group_rules_.clear();
  group_size_ = 0;
}

uint64_t TableWriter::write_node(const OpenNode& node) {
  const uint64_t offset = flushed_ + out_.size();
  put_varint(out_, node.symbols.size() / sizeof(Symbol));
  put_varint(out_, node.group_count);
  out_.append(node.symbols).append(node.offsets).append(node.groups);
  if (file_ && out_.size() >= kFlushBytes) flush_whole_blocks();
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

void TableWriter::flush_whole_blocks() {
  const size_t size = out_.size() - out_.size() % kChecksumBlockBytes;
  put_checksums(checksums_, {out_.data(), size});
  write(size);
}

void TableWriter::write(size_t size) {
  if (std::fwrite(out_.data(), 1, size, file_.get()) != size) fail_to_write(path_);
  flushed_ += size;
  out_.erase(0, size);
}

std::string TableWriter::finish(const TableNames& names) {
  close_group();
  close_nodes(0);
  const uint64_t root = write_node(open_.front());
  const uint64_t names_offset = flushed_ + out_.size();
  for (const Vocabulary* list : {&names.source, &names.target, &names.labels, &names.features}) {
    put_varint(out_, list->size());
    for (WordId id = 0; id < list->size(); ++id) put_string(out_, (*list)[id]);
  }
  std::string footer;
  for (uint64_t value : {rule_count_, root, names_offset}) put_fixed(footer, value);
  footer.append(table_format::kMagic);
  put_checksums(checksums_, out_);
  put_checksums(checksums_, footer);
  out_.append(checksums_).append(footer);
  if (file_) write(out_.size());
  if (file_ && std::fclose(file_.release()) != 0) fail_to_write(path_);
  return std::move(out_);
}

}  // namespace jointdec
