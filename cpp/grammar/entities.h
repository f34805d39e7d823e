#pragma once

#include <string>
#include <string_view>

namespace jointdec {

// How a text table spells its words. kXml writes & | [ ] < > " ' as entities, as Moses does.
enum class Escape { kNone, kXml };

std::string escape_word(std::string_view word, Escape escape);
std::string unescape_word(std::string_view word, Escape escape);

}  // namespace jointdec
