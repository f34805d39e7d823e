#pragma once

#include <string_view>
#include <vector>

namespace jointdec {

// The one rule for tokens, as in jointdec/formats/lines.py: only ASCII space and tab split words.
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

inline void split_words(std::string_view text, std::vector<std::string_view>& words) {
  words.clear();
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    for (end = begin; end < text.size() && !is_blank(text[end]);) ++end;
    if (end > begin) words.push_back(text.substr(begin, end - begin));
  }
}

}  // namespace jointdec
