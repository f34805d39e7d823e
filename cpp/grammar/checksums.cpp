#include "grammar/checksums.h"

#include "base/file_image.h"
#include "base/hash_index.h"
#include "grammar/bytes.h"

namespace jointdec {
namespace {

// Each step is a bijection, so a change within eight aligned bytes always changes the checksum.
// Four independent lanes let the processor overlap the multiplications.
uint64_t checksum(std::string_view block) {
  uint64_t lanes[] = {1, 2, 3, 4}, sum = block.size();
  for (; block.size() >= sizeof lanes; block.remove_prefix(sizeof lanes)) {
    for (size_t at = 0; at < std::size(lanes); ++at) {
      lanes[at] = mix_bits(lanes[at] + load_fixed<uint64_t>(&block[at * sizeof(uint64_t)]));
    }
  }
  for (; !block.empty(); block.remove_prefix(std::min(block.size(), sizeof sum))) {
    uint64_t rest = 0;
    block.copy(reinterpret_cast<char*>(&rest), sizeof rest);
    sum = mix_bits(sum + rest);
  }
  for (uint64_t lane : lanes) sum = mix_bits(sum + lane);
  return sum;
}

}  // namespace

void put_checksums(std::string& out, std::string_view bytes) {
  for (size_t at = 0; at < bytes.size(); at += kChecksumBlockBytes) {
    put_fixed(out, checksum(bytes.substr(at, kChecksumBlockBytes)));
  }
}

bool BlockChecker::check(size_t block) const {
  const std::string_view part = bytes_.substr(block * kChecksumBlockBytes, kChecksumBlockBytes);
  const auto expected = load_fixed<uint64_t>(checksums_ + block * sizeof(uint64_t));
  auto is_right = [expected](std::string_view found) { return checksum(found) == expected; };
  const bool sound = file_ ? file_->load_if(part, is_right) : is_right(part);
  if (sound) sound_[block].store(true, std::memory_order_release);
  return sound;
}

}  // namespace jointdec
