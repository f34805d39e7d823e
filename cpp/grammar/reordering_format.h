// A phrase model's reordering table is a table of phrase pairs with empty target sides. The log
// odds that a join is inverted are a sum of five of its values.
#pragma once

#include <array>

namespace jointdec::reordering_format {

// On the line of a source word: what it adds as the first or last word of a half.
inline constexpr std::array kWordFeatures = {"left_first", "left_last", "right_first",
                                             "right_last"};
// On a line whose source side is two numbers: what halves of these widths add.
inline constexpr const char* kWidthsFeature = "widths";

}  // namespace jointdec::reordering_format
