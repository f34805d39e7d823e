// How networks store their weights: a byte for each, in steps of a scale that a row of them shares.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>

#include "grammar/bytes.h"

namespace jointdec {

inline void put_weights(std::string& out, std::span<const float> row) {
  float scale = 1e-9;
  for (float weight : row) scale = std::max(scale, std::abs(weight) / 127);
  put_fixed(out, scale);
  for (float weight : row) put_fixed(out, static_cast<int8_t>(std::lround(weight / scale)));
}

// Reads a whole float. Each network sets `largest` so that no sum of a damaged file overflows.
inline float read_weight(ByteReader& reader, float largest) {
  const float weight = reader.fixed<float>();
  reader.require(std::abs(weight) <= largest);
  return weight;
}

inline void read_weights(ByteReader& reader, float largest_scale, std::span<float> row) {
  const float scale = read_weight(reader, largest_scale);
  std::ranges::transform(reader.take(row.size()), row.begin(),
                         [&](char steps) { return scale * static_cast<int8_t>(steps); });
}

}  // namespace jointdec
