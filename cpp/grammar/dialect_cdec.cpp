// cdec's rules, which Joshua shares:   [NP] ||| [NP,1] de [NN,2] ||| [NN,2] of [NP,1] ||| p=-1
// and its tree-to-string rules:        (NP [NP] (DEG de) [NN]) ||| [2] of [1] ||| p=-1
#include "base/error.h"
#include "grammar/rule_parser.h"

namespace jointdec {
namespace {

// [X,1], [X] or [1].
struct Bracketed {
  std::string_view inner, label;
  std::optional<uint32_t> number;
};

std::optional<Bracketed> to_bracketed(std::string_view token) {
  if (token.size() < 3 || token.front() != '[' || token.back() != ']') return std::nullopt;
  const std::string_view inner = token.substr(1, token.size() - 2);
  const size_t comma = inner.rfind(',');
  const auto number = to_number<uint32_t>(inner.substr(comma + 1));
  if (!number) return Bracketed{inner, inner, std::nullopt};
  return Bracketed{inner, comma == inner.npos ? "" : inner.substr(0, comma), number};
}

// [1] is a word if the source has it too.
std::optional<Bracketed> to_target_gap(std::string_view token,
                                       std::span<const std::string_view> source) {
  const auto gap = to_bracketed(token);
  if (!gap || !gap->number) return std::nullopt;
  return !gap->label.empty() || std::ranges::count(source, token) == 0 ? gap : std::nullopt;
}

}  // namespace

void RuleParser::parse_cdec() {
  const size_t source = reads_trees() ? 0 : 1;
  if (reads_trees()) {
    if (fields_.size() < 3 || field(0).empty() || !field(0)[0].starts_with('(')) {
      throw Error("not a cdec tree rule, which reads: (NP [DT] (NN a)) ||| [1] b ||| features");
    }
    parse_cdec_fragment(field(0));
  } else {
    const auto head = field(0).size() == 1 ? to_bracketed(field(0)[0]) : std::nullopt;
    if (!head || (head->number && !kind_.has_labels) || fields_.size() < 3) {
      throw Error("not a ", dialect_ == Dialect::kCdec ? "cdec" : "Joshua",
                  " rule, which reads: [X] ||| source ||| target ||| features");
    }
    parse_cdec_source(head->inner, field(1), field(2));
  }
  parse_cdec_target(field(source), field(source + 1));
  check_sides();
  parse_features(field(source + 2));
  parse_alignment(field(source + 3), true);
}

void RuleParser::parse_cdec_source(std::string_view head, Field source, Field target) {
  set_target_label(0, head);
  // Without a number, [NN] is a gap only where the target side needs one. Else it is a word.
  auto is_numbered = [](std::string_view token) {
    const auto gap = to_bracketed(token);
    return gap && gap->number && !gap->label.empty();
  };
  const bool any_label_is_gap =
      kind_.has_labels && std::ranges::none_of(source, is_numbered) &&
      std::ranges::any_of(target, [&](auto token) { return bool(to_target_gap(token, source)); });
  for (std::string_view token : source) {
    const auto gap = to_bracketed(token);
    if (gap && (gap->number ? !gap->label.empty() : gap->label == head || any_label_is_gap)) {
      add_source_tail(symbol::kGap, gap->number.value_or(tail_numbers_.size() + 1));
      set_target_label(tail_numbers_.size(), gap->label);
    } else {
      rule_.source.push_back(source_word(token));
    }
  }
}

void RuleParser::parse_cdec_fragment(Field tokens) {
  size_t depth = 0;
  for (std::string_view rest : tokens) {
    while (!rest.empty()) {
      if (!rule_.source.empty() && depth == 0) {
        throw Error("the tree fragment goes on after its last ')'");
      }
      const std::string_view part =
          rest.substr(0, rest[0] == ')' ? 1 : rest.find_first_of("()", 1));
      rest.remove_prefix(part.size());
      if (part == ")") {
        if (symbol::type(rule_.source.back()) == symbol::kOpen) {
          throw Error("the tree fragment has an empty bracket");
        }
        rule_.source.push_back(symbol::kClose);
        --depth;
      } else if (part.starts_with('(')) {
        if (part.size() == 1) throw Error("the tree fragment has a '(' without a label");
        rule_.source.push_back(symbol::open(source_label(part.substr(1))));
        ++depth;
      } else if (const auto variable = to_bracketed(part); variable && !variable->label.empty()) {
        add_source_tail(symbol::variable(source_label(variable->label)),
                        variable->number.value_or(tail_numbers_.size() + 1));
      } else {
        rule_.source.push_back(source_word(part));
      }
    }
  }
  if (depth > 0) throw Error("the tree fragment has a '(' that is never closed");
}

void RuleParser::parse_cdec_target(Field source, Field target) {
  for (std::string_view token : target) {
    const auto gap = to_target_gap(token, source);
    if (!gap) {
      rule_.target.push_back(word(names_.target, token));
      continue;
    }
    const uint32_t tail = add_target_tail(*gap->number, token);
    if (kind_.has_labels && !gap->label.empty() &&
        names_.labels[rule_.labels[tail + 1]] != unescape_word(gap->label, escape_)) {
      throw Error("'", token, "' has another label on the source side");
    }
  }
}

}  // namespace jointdec
