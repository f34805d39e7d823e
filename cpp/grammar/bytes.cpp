#include "grammar/bytes.h"

#include "base/error.h"

namespace jointdec {

bool is_utf8(std::string_view text) {
  constexpr uint32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
  for (size_t at = 0; at < text.size();) {
    const uint8_t lead = text[at++];
    const int size = std::countl_one(lead);
    if (size == 0) continue;
    if (size == 1 || size > 4) return false;
    uint32_t code = lead & (0x7f >> size);
    for (int i = 1; i < size; ++i) {
      if (at == text.size() || (text[at] & 0xc0) != 0x80) return false;
      code = code << 6 | (text[at++] & 0x3f);
    }
    if (code < kLeast[size] || code > 0x10ffff || (code >> 11) == 0x1b) return false;
  }
  return true;
}

void ByteReader::fail() const {
  throw Error(*name_, ": the file is damaged or cut off; copy or make it again");
}

}  // namespace jointdec
