#include "grammar/rule_format.h"

#include <charconv>

#include "grammar/tree.h"

namespace jointdec {
namespace {

template <class... Parts>
void put(std::string& text, const Parts&... parts) {
  if (!text.empty()) text += ' ';
  (text += ... += parts);
}

std::string cdec_sides(const TableRule& rule, const TableNames& names, Escape escape) {
  std::string text = "[X] |||";
  uint32_t gaps = 0;
  for (Symbol part : rule.source) {
    if (symbol::is_word(part)) {
      put(text, escape_word(names.source[symbol::id(part)], escape));
    } else {
      put(text, "[X,", std::to_string(++gaps), "]");
    }
  }
  put(text, "|||");
  for (Symbol part : rule.target) {
    if (symbol::is_word(part)) {
      put(text, escape_word(names.target[symbol::id(part)], escape));
    } else {
      put(text, "[X,", std::to_string(symbol::id(part) + 1), "]");
    }
  }
  return text;
}

std::string travatar_sides(const TableRule& rule, const TableNames& names, Escape escape) {
  std::string text;
  uint32_t variables = 0;
  for (Symbol part : rule.source) {
    if (symbol::type(part) == symbol::kMark) {
      put(text, ")");
      continue;
    }
    const std::string_view name = names.source[symbol::id(part)];
    if (symbol::is_word(part)) {
      put(text, '"', escape_brackets(escape_word(name, escape)), '"');
    } else if (symbol::is_tail(part)) {
      put(text, 'x', std::to_string(variables++), ':', name);
    } else {
      put(text, name, " (");
    }
  }
  put(text, "|||");
  for (Symbol part : rule.target) {
    if (symbol::is_word(part)) {
      put(text, '"', escape_word(names.target[symbol::id(part)], escape), '"');
    } else {
      put(text, 'x', std::to_string(symbol::id(part)));
    }
  }
  return text;
}

// Where a side's n-th word stands when its gaps count too.
size_t position_of(const std::vector<Symbol>& side, size_t word) {
  size_t at = 0;
  while (!symbol::is_word(side[at]) || word-- > 0) ++at;
  return at;
}

}  // namespace

std::string format_sides(const TableRule& rule, const TableNames& names, SourceShape shape,
                         Escape escape) {
  return (shape == SourceShape::kTree ? travatar_sides : cdec_sides)(rule, names, escape);
}

std::string format_rule(const TableRule& rule, const TableNames& names, SourceShape shape,
                        Escape escape) {
  std::string text = format_sides(rule, names, shape, escape);
  if (rule.target.empty()) text += ' ';  // Travatar splits at " ||| ", spaces included
  put(text, "|||");
  for (const FeatureValue& feature : rule.features) {
    char digits[32];
    const char* end = std::to_chars(digits, std::end(digits), feature.value).ptr;
    put(text, names.features[feature.id], '=', std::string_view(digits, end));
  }
  if (rule.alignment.empty()) return text;
  const bool tree = shape == SourceShape::kTree;
  put(text, tree ? "|||  |||" : "|||");  // Travatar has a field of counts first
  for (const auto [source, target] : rule.alignment) {
    put(text, std::to_string(tree ? source : position_of(rule.source, source)), '-',
        std::to_string(tree ? target : position_of(rule.target, target)));
  }
  return text;
}

}  // namespace jointdec
