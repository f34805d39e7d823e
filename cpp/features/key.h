#pragma once

#include <string_view>

#include "base/hash_index.h"

namespace jointdec {

// Networks know words and their inputs by 64-bit hashes, which are the same on every machine.
using Key = uint64_t;

constexpr Key extend(Key key, Key next) { return mix_bits(mix_bits(key + 1) * 31 + next); }

constexpr Key key_of(std::string_view word) {
  Key key = 2;
  for (unsigned char byte : word) key = extend(key, byte);
  return key;
}

}  // namespace jointdec
