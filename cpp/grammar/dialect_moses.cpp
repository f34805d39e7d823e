// Moses's phrase pairs:  a b ||| x y ||| probabilities ||| links ||| counts ||| sparse features
// and its other rules:   a [S][T] [S] ||| [S][T] x [T] ||| ...
// where S is a source label and T a target label, or X for none. Links pair the gaps.
#include <cmath>

#include "base/error.h"
#include "grammar/rule_parser.h"

namespace jointdec {
namespace {

constexpr double kLeastLog = -100;  // Moses's own floor, which stands for a probability of 0

std::optional<std::string_view> to_head(std::span<const std::string_view> side) {
  if (side.empty()) return std::nullopt;
  const std::string_view token = side.back();
  if (token.size() < 3 || token.front() != '[' || token.back() != ']') return std::nullopt;
  return token.substr(1, token.size() - 2);
}

struct Gap {
  std::string_view source_label, target_label;
};

std::optional<Gap> to_gap(std::string_view token) {
  const auto inner = to_head({&token, 1});
  const size_t middle = inner ? inner->find("][", 1) : token.npos;
  if (middle == token.npos || middle + 2 == inner->size()) return std::nullopt;
  return Gap{inner->substr(0, middle), inner->substr(middle + 2)};
}

// The source position that is linked to a target position.
std::optional<uint32_t> linked_to(uint32_t target, std::span<const std::string_view> links) {
  for (std::string_view link : links) {
    const size_t dash = link.find('-');
    if (dash != link.npos && to_number<uint32_t>(link.substr(dash + 1)) == target) {
      return to_number<uint32_t>(link.substr(0, dash));
    }
  }
  return std::nullopt;
}

}  // namespace

void RuleParser::parse_moses() {
  Field source = field(0), target = field(1);
  const auto source_head = to_head(source), target_head = to_head(target);
  const bool has_heads = source_head && target_head && (kind_.has_tails || source_head == "X");
  if (fields_.size() < 3 || (kind_.has_tails && !has_heads)) {
    throw Error("not a Moses rule of kind ", kind_.name, ", which reads: ",
                kind_.has_tails ? "a [X][X] [X] ||| [X][X] b [X]" : "source ||| target",
                " ||| probabilities ||| links");
  }
  if (has_heads) {
    source = source.first(source.size() - 1);
    target = target.first(target.size() - 1);
    if (source.empty()) throw Error("the source side is empty");
    if (reads_trees()) {
      rule_.source = {symbol::open(source_label(*source_head)), symbol::kFlat};
    } else {
      require_no_source_label(*source_head);
    }
    set_target_label(0, *target_head);
  }
  for (uint32_t at = 0; at < source.size(); ++at) {
    const auto gap = has_heads ? to_gap(source[at]) : std::nullopt;
    if (!gap) {
      rule_.source.push_back(source_word(source[at]));
      continue;
    }
    if (!reads_trees()) require_no_source_label(gap->source_label);
    add_source_tail(
        reads_trees() ? symbol::variable(source_label(gap->source_label)) : symbol::kGap, at);
    set_target_label(tail_numbers_.size(), gap->target_label);
  }
  for (uint32_t at = 0; at < target.size(); ++at) {
    if (!has_heads || !to_gap(target[at])) {
      rule_.target.push_back(word(names_.target, target[at]));
      continue;
    }
    const auto partner = linked_to(at, field(3));
    if (!partner || *partner >= source.size() || source[*partner] != target[at]) {
      throw Error("no link pairs '", target[at], "' with the same gap on the source side");
    }
    add_target_tail(*partner, target[at]);
  }
  check_sides();
  parse_moses_values(field(2), field(5));
  parse_alignment(field(3), true);
}

void RuleParser::parse_moses_values(Field probabilities, Field sparse) {
  for (std::string_view token : probabilities) {
    const double value = to_number<double>(token).value_or(NAN);
    if (!std::isfinite(value) || value < 0) throw Error("'", token, "' is not a probability");
    rule_.features.push_back({names_.features.add('f' + std::to_string(rule_.features.size())),
                              static_cast<float>(std::max(std::log(value), kLeastLog))});
  }
  if (sparse.size() % 2 != 0) throw Error("the sparse features are not names and values by turns");
  for (size_t at = 0; at < sparse.size(); at += 2) {
    add_feature(sparse[at], sparse[at + 1], sparse[at + 1]);
  }
}

}  // namespace jointdec
