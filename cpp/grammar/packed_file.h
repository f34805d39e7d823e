// What a packed table and an index have in common: see table_format.h.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "base/stop.h"
#include "grammar/bytes.h"
#include "grammar/checksums.h"
#include "grammar/table_rule.h"

namespace jointdec {

// Only the names are read at first. The rest is loaded and checked as it is asked for, so any call
// may throw Error for a damaged file.
class PackedFile {
 public:
  static PackedFile open(const std::string& path);
  static PackedFile from_bytes(std::string bytes, std::string name);

  const std::string& name() const { return name_; }
  uint32_t version() const { return version_; }
  SourceShape shape() const { return shape_; }
  uint64_t rule_count() const { return rule_count_; }
  uint64_t root() const { return root_; }
  TableNames take_names() { return std::move(names_); }

  // The whole file. A part may be read only after one of the calls below has accepted it.
  std::string_view bytes() const { return bytes_; }
  // Loads the whole file, and compares it with its checksums.
  void check(const Stop& stop) const;
  const BlockChecker& checker() const { return checker_; }
  ByteReader part(uint64_t offset, uint64_t size) const;
  // The string that starts at the offset, without its length.
  ByteReader string_at(uint64_t offset) const;

 private:
  PackedFile(std::shared_ptr<const void> storage, const FileImage* file, std::string_view bytes,
             std::string name);
  std::string_view load(std::string_view part) const;
  void read_names_and_checksums(uint64_t offset);

  std::shared_ptr<const void> storage_;
  const FileImage* file_;          // null if the bytes are all in memory
  std::string_view bytes_, body_;  // the body ends with the names
  BlockChecker checker_;
  std::string name_;
  uint32_t version_;
  SourceShape shape_;
  TableNames names_;
  uint64_t rule_count_, root_;
};

class PackedFileWriter {
 public:
  // With an empty path the file is made in memory, and finish() returns it.
  PackedFileWriter(uint32_t version, SourceShape shape, std::string path);

  uint64_t size() const { return flushed_ + out_.size(); }
  // These return the offset of what they add.
  uint64_t append(std::string_view bytes);
  uint64_t append_string(std::string_view bytes);
  std::string finish(const TableNames& names, uint64_t rule_count, uint64_t root);

 private:
  void write(size_t size);

  std::string path_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
  std::string out_, checksums_;  // the checksums are of what is flushed
  uint64_t flushed_ = 0;
};

}  // namespace jointdec
