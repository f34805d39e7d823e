// Few of an n-best list's lines reach its envelope, so this discards lines, as quickhull does,
// where Och's algorithm sorts them all.
#include <algorithm>
#include <numeric>

#include "tuning/envelope.h"

namespace jointdec::tuning {
namespace {

uint32_t highest(std::span<const Line> lines, std::span<const uint32_t> among, double x) {
  uint32_t best = among[0];
  double top = lines[best].at(x);
  for (uint32_t index : among) {
    double value = lines[index].at(x);
    if (value > top) top = value, best = index;
  }
  return best;
}

// Adds the pieces after `left`'s, up to that of `right`. The lines that may come between them are
// those of `stack` from `first` on.
void add_between(std::span<const Line> lines, uint32_t left, uint32_t right, double high,
                 std::vector<uint32_t>& stack, size_t first, std::vector<Piece>& pieces) {
  const Line a = lines[left], b = lines[right];
  if (b.slope <= a.slope) return;
  double x =
      std::clamp((a.intercept - b.intercept) / (b.slope - a.slope), pieces.back().begin, high);
  double level = std::max(a.at(x), b.at(x));
  size_t last = stack.size();
  for (size_t i = first; i < last; ++i) {
    uint32_t index = stack[i];
    const Line& line = lines[index];
    if (line.at(x) > level && line.slope > a.slope && line.slope < b.slope) stack.push_back(index);
  }
  if (stack.size() > last) {
    uint32_t middle = highest(lines, std::span(stack).subspan(last), x);
    add_between(lines, left, middle, high, stack, last, pieces);
    add_between(lines, middle, right, high, stack, last, pieces);
    stack.resize(last);
  } else if (x == pieces.back().begin) {
    pieces.back().winner = right;
  } else if (x < high) {
    pieces.push_back({x, right});
  }
}

}  // namespace

void line_envelope(std::span<const Line> lines, double low, double high,
                   std::vector<Piece>& pieces) {
  pieces.clear();
  if (lines.empty()) return;
  std::vector<uint32_t> stack(lines.size());
  std::iota(stack.begin(), stack.end(), 0);
  uint32_t left = highest(lines, stack, low), right = highest(lines, stack, high);
  pieces.push_back({low, left});
  add_between(lines, left, right, high, stack, 0, pieces);
}

}  // namespace jointdec::tuning
