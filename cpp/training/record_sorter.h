// An external merge sort of byte strings that counts equal ones.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/stop.h"

namespace jointdec {

// A file without a name, which even a kill does not leave behind. Threads may share it.
class ScratchFile {
 public:
  explicit ScratchFile(std::string folder);
  ScratchFile(const ScratchFile&) = delete;
  ~ScratchFile();

  uint64_t append(std::string_view bytes);  // returns their offset
  void read(uint64_t offset, char* into, size_t size) const;

 private:
  [[noreturn]] void fail() const;

  std::string folder_;
  int descriptor_;
  std::atomic<uint64_t> size_{0};
};

// Workers add records, each to a buffer of its own that is sorted and written out when it is
// full. After finish(), the records are read back by shards, which may be read on different
// threads. A record's shard is its first byte. The result does not depend on who added what.
class RecordSorter {
 public:
  static constexpr size_t kShards = 256;

  // Each worker, and each reader of a shard, holds about `worker_bytes`.
  RecordSorter(const std::string& folder, size_t workers, size_t worker_bytes, const Stop& stop);

  void add(size_t worker, std::string_view record);
  void finish();
  // Calls visit(record, count) for each distinct record of the shard, in rising order.
  void read(size_t shard, const std::function<void(std::string_view, uint64_t)>& visit) const;
  // The shard's part of all records, from 0 to 1.
  double share(size_t shard) const;

 private:
  struct Entry {
    uint64_t key;  // the eight bytes that are being compared
    uint32_t offset, size;
  };
  using Run = std::vector<uint64_t>;  // where each shard begins in the file, then the end
  struct alignas(64) Buffer {
    std::string bytes;
    std::vector<Entry> entries;
    std::vector<Run> runs;
  };

  static void sort(Entry* begin, Entry* end, const char* bytes, uint32_t depth);
  void spill(Buffer& buffer);

  ScratchFile file_;
  size_t worker_bytes_;
  const Stop& stop_;
  std::vector<Buffer> buffers_;
  std::vector<Run> runs_;
};

}  // namespace jointdec
