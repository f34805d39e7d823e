#include "grammar/entities.h"

#include <algorithm>

namespace jointdec {
namespace {

struct Entity {
  char plain;
  std::string_view spelling;
};

// For each character, the first spelling is the one that is written.
constexpr Entity kEntities[] = {{'&', "&amp;"},  {'|', "&#124;"},  {'[', "&#91;"},
                                {']', "&#93;"},  {'<', "&lt;"},    {'>', "&gt;"},
                                {'"', "&quot;"}, {'\'', "&apos;"}, {'|', "&bar;"}};

}  // namespace

std::string escape_word(std::string_view word, Escape escape) {
  if (escape == Escape::kNone) return std::string(word);
  std::string text;
  for (const char& c : word) {
    const Entity* entity = std::ranges::find(kEntities, c, &Entity::plain);
    text += entity == std::end(kEntities) ? std::string_view(&c, 1) : entity->spelling;
  }
  return text;
}

std::string unescape_word(std::string_view word, Escape escape) {
  if (escape == Escape::kNone || word.find('&') == word.npos) return std::string(word);
  std::string text;
  while (!word.empty()) {
    const Entity* entity = std::ranges::find_if(
        kEntities, [&](const Entity& known) { return word.starts_with(known.spelling); });
    const bool found = entity != std::end(kEntities);
    text += found ? entity->plain : word.front();
    word.remove_prefix(found ? entity->spelling.size() : 1);
  }
  return text;
}

}  // namespace jointdec
