// Checksums of a large file, block by block, so that only the parts in use need to be read.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace jointdec {

class FileImage;

inline constexpr size_t kChecksumBlockBytes = 4096;

// Appends a u64 for each block of `bytes`. The last block may be short.
void put_checksums(std::string& out, std::string_view bytes);

// Loads a block and compares it with its checksum when it is first asked about, so nothing may be
// read before `is_sound` has accepted it. Threads may share the checker.
class BlockChecker {
 public:
  // A default checker has no checksums, and accepts all bytes.
  BlockChecker() = default;
  // `checksums` must have size_for(bytes.size()) bytes. If `bytes` lie in a `file`, they are
  // loaded from it. All three must outlive the checker.
  BlockChecker(std::string_view bytes, const char* checksums, const FileImage* file)
      : bytes_(bytes),
        checksums_(checksums),
        file_(file),
        sound_(size_for(bytes.size()) / sizeof(uint64_t)) {}

  static size_t size_for(size_t bytes) {
    return (bytes + kChecksumBlockBytes - 1) / kChecksumBlockBytes * sizeof(uint64_t);
  }

  // For a range within its bytes.
  bool is_sound(const char* begin, const char* end) const {
    if (!checksums_) return true;
    const size_t stop = end - bytes_.data();
    if (stop > bytes_.size()) return false;
    size_t block = (begin - bytes_.data()) / kChecksumBlockBytes;
    for (; block * kChecksumBlockBytes < stop; ++block) {
      if (!sound_[block].load(std::memory_order_acquire) && !check(block)) return false;
    }
    return true;
  }
  // For the next `size` bytes from `begin`, or as many as there are.
  bool is_sound_ahead(const char* begin, size_t size) const {
    if (!checksums_) return true;
    const size_t start = begin - bytes_.data();
    return start < bytes_.size() && is_sound(begin, begin + std::min(size, bytes_.size() - start));
  }

 private:
  bool check(size_t block) const;

  std::string_view bytes_;
  const char* checksums_ = nullptr;
  const FileImage* file_ = nullptr;
  mutable std::vector<std::atomic<bool>> sound_;  // by block
};

}  // namespace jointdec
