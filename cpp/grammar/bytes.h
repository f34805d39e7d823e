// The numbers and strings of our binary formats. Reading checks every bound.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace jointdec {

static_assert(std::endian::native == std::endian::little, "stored files are little-endian");

inline constexpr size_t kMostVarintBytes = 10;

inline void put_varint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

template <class T>
void put_fixed(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

inline void put_string(std::string& out, std::string_view text) {
  put_varint(out, text.size());
  out.append(text);
}

inline void put_list(std::string& out, const std::vector<uint32_t>& values) {
  put_varint(out, values.size());
  for (uint32_t value : values) put_varint(out, value);
}

template <class T>
T load_fixed(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

// Text from a binary file is checked on reading, since Python would otherwise refuse it later, with
// no word of the file.
bool is_utf8(std::string_view text);

class ByteReader {
 public:
  // `name` is the file's, for messages. It must outlive the reader.
  ByteReader(std::string_view bytes, const std::string& name) : bytes_(bytes), name_(&name) {}

  uint64_t varint() {
    // Numbers of one and of two bytes come in no order, so a branch between them would be slow.
    if (bytes_.size() >= 2) [[likely]] {
      const uint32_t both = load_fixed<uint16_t>(bytes_.data()), is_long = both >> 7 & 1;
      if ((both & 0x8080) != 0x8080) [[likely]] {
        bytes_.remove_prefix(1 + is_long);
        return (both & 0x7f) | (both >> 8 << 7 & -is_long);
      }
    }
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      require(shift < 64);
      const uint8_t byte = fixed<uint8_t>();
      value |= uint64_t{byte & 0x7fu} << shift;
      if (byte < 0x80) return value;
    }
  }
  uint32_t below(uint64_t bound) {
    const uint64_t value = varint();
    require(value < bound && value <= UINT32_MAX);
    return static_cast<uint32_t>(value);
  }
  // The length of a list whose items take a byte or more each.
  uint32_t count() { return below(bytes_.size()); }
  void list(std::vector<uint32_t>& values, uint64_t bound) {
    values.resize(count());
    for (uint32_t& value : values) value = below(bound);
  }
  template <class T>
  T fixed() {
    return load_fixed<T>(take(sizeof(T)).data());
  }
  std::string_view take(uint64_t size) {
    require(size <= bytes_.size());
    const std::string_view taken(bytes_.data(), size);
    bytes_.remove_prefix(size);
    return taken;
  }
  std::string_view string() { return take(varint()); }
  std::string_view rest() const { return bytes_; }

  void require(bool sound) const {
    if (!sound) [[unlikely]] {
      fail();
    }
  }

 private:
  [[noreturn]] void fail() const;

  std::string_view bytes_;
  const std::string* name_;
};

}  // namespace jointdec
