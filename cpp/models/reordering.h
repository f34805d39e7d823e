#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "grammar/reordering_format.h"
#include "grammar/table.h"
#include "grammar/tree.h"

namespace jointdec {

// Says from the source words at their edges whether two neighbours swap (Xiong, Liu and Lin 2006).
class Reordering {
 public:
  // A word's values, in the order of reordering_format::kWordFeatures.
  using WordValues = std::array<float, reordering_format::kWordFeatures.size()>;

  Reordering(std::shared_ptr<const Table> table, uint32_t max_span);

  std::vector<WordValues> look_up(const std::vector<std::string>& words) const;
  float log_odds(const std::vector<WordValues>& words, Span left, Span right) const {
    return words[left.begin][0] + words[left.end - 1][1] + words[right.begin][2] +
           words[right.end - 1][3] + by_widths_[left.width()][right.width()];
  }

 private:
  Table::Node child(Table::Node node, std::string_view word) const;
  float value(Table::Node node, std::string_view feature) const;

  std::shared_ptr<const Table> table_;
  std::vector<std::vector<float>> by_widths_;
};

}  // namespace jointdec
