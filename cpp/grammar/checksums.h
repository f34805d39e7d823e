// Checksums of a large file, block by block, so that only the parts in use need to be read.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace jointdec {

inline constexpr size_t kChecksumBlockBytes = 4096;

// Appends a u64 for each block of `bytes`. The last block may be short.
void put_checksums(std::string& out, std::string_view bytes);

// Compares a block with its checksum when it is first asked about. Threads may share it.
class BlockChecker {
 public:
  // A default checker has no checksums, and accepts all bytes.
  BlockChecker() = default;
  // `checksums` must have size_for(bytes.size()) bytes. Both must outlive it.
  BlockChecker(std::string_view bytes, const char* checksums)
      : bytes_(bytes), checksums_(checksums), sound_(size_for(bytes.size()) / sizeof(uint64_t)) {}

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
      if (!sound_[block].load(std::memory_order_relaxed) && !check(block)) return false;
    }
    return true;
  }

 private:
  bool check(size_t block) const;

  std::string_view bytes_;
  const char* checksums_ = nullptr;
  mutable std::vector<std::atomic<bool>> sound_;  // by block
};

}  // namespace jointdec
