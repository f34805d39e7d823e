// Travatar's rules:          NP ( x0:NP DEG ( "de" ) x1:NN ) ||| x1 "of" x0 ||| p=-1
// with target labels:        NP ( x0:NP DEG ( "de" ) x1:NN ) ||| x1:NP "of" x0:NP @ NP ||| p=-1
// and with a string source:  x0:X "de" x1:X @ X ||| x1:X "of" x0:X @ X ||| p=-1
#include "base/error.h"
#include "grammar/rule_parser.h"

namespace jointdec {
namespace {

std::optional<std::string_view> unquote(std::string_view token) {
  if (token.size() < 3 || token.front() != '"' || token.back() != '"') return std::nullopt;
  return token.substr(1, token.size() - 2);
}

// x0 or x0:NP.
struct Variable {
  uint32_t number;
  std::string_view label;
};

std::optional<Variable> to_variable(std::string_view token) {
  if (!token.starts_with('x')) return std::nullopt;
  const size_t colon = token.find(':');
  const auto number = to_number<uint32_t>(token.substr(0, colon).substr(1));
  if (!number) return std::nullopt;
  return Variable{*number, colon == token.npos ? "" : token.substr(colon + 1)};
}

// Takes "@ NP" off a side.
std::string_view take_head(std::span<const std::string_view>& side) {
  if (side.size() < 2 || side[side.size() - 2] != "@") return "";
  const std::string_view label = side.back();
  side = side.first(side.size() - 2);
  return label;
}

}  // namespace

void RuleParser::parse_travatar() {
  const bool is_fragment = field(0).size() >= 2 && field(0)[1] == "(";
  if (fields_.size() < 2 || is_fragment != reads_trees()) {
    throw Error("not a Travatar rule of kind ", kind_.name, ", which reads: ",
                reads_trees() ? "NP ( x0:DT NN ( \"a\" ) ) ||| x0 \"b\" ||| features"
                              : "x0:X \"a\" @ X ||| x0:X \"b\" @ X ||| features");
  }
  reads_trees() ? parse_travatar_fragment(field(0)) : parse_travatar_string(field(0));
  // As in Travatar by default, a tree-to-string model passes over target labels.
  const bool reads_labels = kind_.has_labels || !reads_trees();
  Field target = field(1);
  const std::string_view head = take_head(target);
  if (reads_labels) set_target_label(0, head);
  for (std::string_view token : target) {
    if (const auto text = unquote(token)) {
      rule_.target.push_back(word(names_.target, *text));
    } else if (const auto variable = to_variable(token)) {
      const uint32_t tail = add_target_tail(variable->number, token);
      if (reads_labels) set_target_label(tail + 1, variable->label);
    } else {
      throw Error("'", token, "' on the target side is neither a quoted word nor a variable");
    }
  }
  check_sides();
  parse_features(field(2));
  parse_alignment(field(4), false);
}

void RuleParser::parse_travatar_fragment(Field tokens) {
  size_t depth = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    if (at > 0 && depth == 0) throw Error("the tree fragment goes on after its last ')'");
    if (at + 1 < tokens.size() && tokens[at + 1] == "(") {
      rule_.source.push_back(symbol::open(source_label(token)));
      ++depth, ++at;
    } else if (token == ")") {
      if (tokens[at - 1] == "(") throw Error("the tree fragment has an empty bracket");
      rule_.source.push_back(symbol::kClose);
      --depth;
    } else if (const auto text = unquote(token)) {
      rule_.source.push_back(source_word(*text));
    } else if (const auto variable = to_variable(token); variable && !variable->label.empty()) {
      add_source_tail(symbol::variable(source_label(variable->label)), variable->number);
    } else {
      throw Error("'", token, "' in the tree fragment is neither a quoted word nor like x0:NP");
    }
  }
  if (depth > 0) throw Error("the tree fragment has a '(' that is never closed");
}

void RuleParser::parse_travatar_string(Field tokens) {
  require_no_source_label(take_head(tokens));
  for (std::string_view token : tokens) {
    if (const auto text = unquote(token)) {
      rule_.source.push_back(source_word(*text));
    } else if (const auto variable = to_variable(token)) {
      require_no_source_label(variable->label);
      add_source_tail(symbol::kGap, variable->number);
    } else {
      throw Error("'", token, "' on the source side is neither a quoted word nor a variable");
    }
  }
}

}  // namespace jointdec
