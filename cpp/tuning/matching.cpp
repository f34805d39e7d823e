#include "tuning/matching.h"

#include <algorithm>
#include <bit>

#include "base/hash_index.h"

namespace jointdec::tuning {
namespace {

// The hash of an n-gram with one more symbol. It is never 0.
uint64_t extend(uint64_t hash, uint64_t symbol) {
  return mix_bits(hash * 0x9E3779B97F4A7C15 + symbol + 1) | uint64_t{1} << 63;
}

}  // namespace

NgramCounts::NgramCounts(const std::vector<Symbols>& references, size_t order, bool merged)
    : order_(order), rows_(merged ? 1 : references.size()) {
  size_t total = 0;
  for (const Symbols& symbols : references) total += lengths_.emplace_back(symbols.size());
  hashes_.resize(std::bit_ceil(total * order * 5 / 4 + 1));
  counts_.resize(hashes_.size() * rows_);
  for (size_t index = 0; const Symbols& symbols : references) {
    const size_t row = merged ? 0 : index++;
    std::vector<int32_t> seen(hashes_.size());
    for (size_t begin = 0; begin < symbols.size(); ++begin) {
      uint64_t hash = 0;
      for (size_t end = begin; end < std::min(symbols.size(), begin + order); ++end) {
        hash = extend(hash, symbols[end]);
        const size_t slot = slot_of(hash);
        hashes_[slot] = hash;
        counts_[slot * rows_ + row] = std::max(counts_[slot * rows_ + row], ++seen[slot]);
      }
    }
  }
}

size_t NgramCounts::slot_of(uint64_t hash) const {
  const size_t mask = hashes_.size() - 1;
  size_t slot = hash & mask;
  while (hashes_[slot] != hash && hashes_[slot] != 0) slot = (slot + 1) & mask;
  return slot;
}

std::vector<int32_t> NgramCounts::count_matches(const Symbols& hypothesis) const {
  std::vector<int32_t> seen(hashes_.size()), matches(rows_ * order_);
  for (size_t begin = 0; begin < hypothesis.size(); ++begin) {
    uint64_t hash = 0;
    for (size_t n = 0; n < std::min(order_, hypothesis.size() - begin); ++n) {
      hash = extend(hash, hypothesis[begin + n]);
      const size_t slot = slot_of(hash);
      if (hashes_[slot] == 0) break;
      ++seen[slot];
      for (size_t row = 0; row < rows_; ++row) {
        matches[row * order_ + n] += seen[slot] <= counts_[slot * rows_ + row];
      }
    }
  }
  return matches;
}

// The bit-parallel method of Myers (1999). Neighbouring cells of the usual table differ by at most
// 1, so 64 rows of a column fit in two bit masks: where the value rises, and where it falls.
int32_t edit_distance(const Symbols& first, const Symbols& second) {
  Symbols alphabet = first;
  std::ranges::sort(alphabet);
  auto rank = [&](uint64_t symbol) -> size_t {
    auto found = std::ranges::lower_bound(alphabet, symbol);
    return found != alphabet.end() && *found == symbol ? found - alphabet.begin() : alphabet.size();
  };
  std::vector<size_t> columns(second.size());
  std::ranges::transform(second, columns.begin(), rank);

  std::vector<int8_t> steps(second.size(), 1);  // from cell to cell in the last finished row
  std::vector<uint64_t> rows_with(alphabet.size() + 1);
  for (size_t top = 0; top < first.size(); top += 64) {
    const size_t height = std::min<size_t>(64, first.size() - top);
    std::ranges::fill(rows_with, 0);
    for (size_t row = 0; row < height; ++row)
      rows_with[rank(first[top + row])] |= uint64_t{1} << row;
    uint64_t rises = ~uint64_t{0}, falls = 0;
    for (size_t column = 0; column < columns.size(); ++column) {
      const uint64_t rise_above = steps[column] > 0, fall_above = steps[column] < 0;
      const uint64_t equal = rows_with[columns[column]], carried = equal | fall_above;
      const uint64_t vertical = equal | falls;
      const uint64_t horizontal = (((carried & rises) + rises) ^ rises) | carried;
      uint64_t row_rises = falls | ~(horizontal | rises), row_falls = rises & horizontal;
      steps[column] = int(row_rises >> (height - 1) & 1) - int(row_falls >> (height - 1) & 1);
      row_rises = row_rises << 1 | rise_above;
      row_falls = row_falls << 1 | fall_above;
      rises = row_falls | ~(vertical | row_rises);
      falls = row_rises & vertical;
    }
  }
  int32_t distance = first.size();
  for (int8_t step : steps) distance += step;
  return distance;
}

}  // namespace jointdec::tuning
