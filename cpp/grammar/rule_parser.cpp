#include "grammar/rule_parser.h"

#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/limits.h"
#include "base/tokens.h"
#include "grammar/tree.h"

namespace jointdec {
namespace {

template <class Number>
std::optional<Number> to_number(std::string_view text) {
  Number value;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// [X,1], [X] or [1].
struct Bracketed {
  std::string_view label;
  std::optional<uint32_t> number;
};

std::optional<Bracketed> to_bracketed(std::string_view token) {
  if (token.size() < 3 || token.front() != '[' || token.back() != ']') return std::nullopt;
  const std::string_view inner = token.substr(1, token.size() - 2);
  const size_t comma = inner.rfind(',');
  const auto number = to_number<uint32_t>(inner.substr(comma + 1));
  if (!number) return Bracketed{inner, std::nullopt};
  return Bracketed{comma == inner.npos ? std::string_view() : inner.substr(0, comma), number};
}

std::optional<std::string_view> unquote(std::string_view token) {
  if (token.size() < 3 || token.front() != '"' || token.back() != '"') return std::nullopt;
  return token.substr(1, token.size() - 2);
}

// The number of x0 or x0:NP.
std::optional<uint32_t> to_variable(std::string_view token) {
  if (!token.starts_with('x')) return std::nullopt;
  return to_number<uint32_t>(token.substr(0, token.find(':')).substr(1));
}

void require_plain_label(std::string_view label) {
  if (!label.empty() && label != "X") {
    throw Error("the label '", label, "' is not X, the one label of a hiero table");
  }
}

}  // namespace

const TableRule* RuleParser::parse(std::string_view line) {
  split_words(line, tokens_);
  if (tokens_.empty()) return nullptr;
  // "#" is also a tag of the Penn Treebank.
  if (tokens_[0].starts_with('#') && (tokens_.size() == 1 || tokens_[1] != "(")) return nullptr;
  fields_.clear();
  for (auto begin = tokens_.begin();;) {
    const auto end = std::find(begin, tokens_.end(), "|||");
    fields_.emplace_back(begin, end);
    if (end == tokens_.end()) break;
    begin = end + 1;
  }
  for (size_t side : {0, 1}) {
    if (field(side + (dialect_ == Dialect::kCdec)).size() > limits::kRuleSymbols) {
      throw Error("a side of the rule is longer than the limit of ", limits::kRuleSymbols);
    }
  }
  rule_.source.clear();
  rule_.target.clear();
  tail_numbers_.clear();
  dialect_ == Dialect::kCdec ? parse_cdec() : parse_travatar();
  return &rule_;
}

void RuleParser::parse_cdec() {
  const auto head = field(0).size() == 1 ? to_bracketed(field(0)[0]) : std::nullopt;
  if (!head || head->number || fields_.size() < 3) {
    throw Error("not a cdec rule, which reads: [X] ||| source ||| target ||| features");
  }
  require_plain_label(head->label);
  for (std::string_view token : field(1)) {
    const auto gap = to_bracketed(token);
    // Others, such as [note] and [1], are words.
    if (gap && (gap->number ? !gap->label.empty() : gap->label == head->label)) {
      require_plain_label(gap->label);
      add_source_tail(symbol::kGap, gap->number.value_or(tail_numbers_.size() + 1));
    } else {
      rule_.source.push_back(word(names_.source, token));
    }
  }
  if (rule_.source.empty()) throw Error("the source side is empty");
  if (rule_.source == std::vector{symbol::kGap}) throw Error("the source side is only a gap");
  for (std::string_view token : field(2)) {
    const auto gap = to_bracketed(token);
    if (gap && gap->number &&
        (!gap->label.empty() || std::ranges::find(field(1), token) == field(1).end())) {
      add_target_tail(*gap->number, token);
    } else {
      rule_.target.push_back(word(names_.target, token));
    }
  }
  if (!rule_.uses_each_tail_once()) throw Error("each gap must stand once on each side");
  parse_features(field(3));
  parse_alignment(field(4), true);
}

void RuleParser::parse_travatar() {
  if (fields_.size() < 2 || field(0).size() < 2 || field(0)[1] != "(") {
    throw Error(
        "not a Travatar rule, which reads: NP ( x0:DT NN ( \"a\" ) ) ||| x0 \"b\" ||| features");
  }
  parse_fragment(field(0));
  for (std::string_view token : field(1)) {
    if (const auto text = unquote(token)) {
      rule_.target.push_back(word(names_.target, *text));
    } else if (const auto number = to_variable(token)) {
      add_target_tail(*number, token);
    } else {
      throw Error("'", token, "' on the target side is neither a quoted word nor a variable");
    }
  }
  if (!rule_.uses_each_tail_once()) throw Error("each variable must stand once on each side");
  parse_features(field(2));
  parse_alignment(field(4), false);
}

void RuleParser::parse_fragment(Field tokens) {
  auto label = [&](std::string_view text) { return symbol::id(word(names_.source, text)); };
  size_t depth = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    if (at > 0 && depth == 0) throw Error("the tree fragment goes on after its last ')'");
    if (at + 1 < tokens.size() && tokens[at + 1] == "(") {
      rule_.source.push_back(symbol::open(label(token)));
      ++depth, ++at;
    } else if (token == ")") {
      if (tokens[at - 1] == "(") throw Error("the tree fragment has an empty bracket");
      rule_.source.push_back(symbol::kClose);
      --depth;
    } else if (const auto text = unquote(token)) {
      rule_.source.push_back(word(names_.source, unescape_brackets(*text)));
    } else if (const auto number = to_variable(token);
               number && token.find(':') < token.size() - 1) {
      add_source_tail(symbol::variable(label(token.substr(token.find(':') + 1))), *number);
    } else {
      throw Error("'", token, "' in the tree fragment is neither a quoted word nor like x0:NP");
    }
  }
  if (depth > 0) throw Error("the tree fragment has a '(' that is never closed");
}

void RuleParser::parse_features(Field tokens) {
  rule_.features.clear();
  size_t unnamed = 0;
  for (std::string_view token : tokens) {
    const size_t equals = token.rfind('=');
    std::string_view text = token.substr(equals + 1);
    if (text.starts_with('+')) text.remove_prefix(1);
    const float value = static_cast<float>(to_number<double>(text).value_or(NAN));
    if (!std::isfinite(value) || equals == 0) {
      throw Error("the feature '", token, "' is not a finite number, or a name=number");
    }
    const WordId id = equals == token.npos ? names_.features.add('f' + std::to_string(unnamed++))
                                           : names_.features.add(token.substr(0, equals));
    rule_.features.push_back({id, value});
  }
}

void RuleParser::parse_alignment(Field tokens, bool positions_count_gaps) {
  rule_.alignment.clear();
  for (std::string_view token : tokens) {
    // Gives nothing for the position of a gap.
    auto word_index = [&](const std::vector<Symbol>& side, std::string_view text) {
      const auto at = to_number<uint32_t>(text);
      const size_t size =
          positions_count_gaps ? side.size() : std::ranges::count_if(side, symbol::is_word);
      if (!at || *at >= size) throw Error("'", token, "' is no alignment link within the rule");
      if (!positions_count_gaps) return at;
      if (!symbol::is_word(side[*at])) return std::optional<uint32_t>();
      return std::optional<uint32_t>(std::count_if(&side[0], &side[*at], symbol::is_word));
    };
    const size_t dash = token.find('-');
    const auto source = word_index(rule_.source, token.substr(0, dash));
    const auto target = word_index(rule_.target, dash == token.npos ? "" : token.substr(dash + 1));
    if (source && target) rule_.alignment.push_back({*source, *target});
  }
}

void RuleParser::add_source_tail(Symbol symbol, uint32_t number) {
  rule_.source.push_back(symbol);
  tail_numbers_.push_back(number);
}

void RuleParser::add_target_tail(uint32_t number, std::string_view token) {
  const auto found = std::ranges::find(tail_numbers_, number);
  if (found == tail_numbers_.end()) throw Error("'", token, "' stands on the target side only");
  rule_.target.push_back(symbol::variable(found - tail_numbers_.begin()));
}

Symbol RuleParser::word(Vocabulary& vocabulary, std::string_view token) const {
  return symbol::word(vocabulary.add(unescape_word(token, escape_)));
}

}  // namespace jointdec
