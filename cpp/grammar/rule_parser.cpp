#include "grammar/rule_parser.h"

#include <cmath>

#include "base/error.h"
#include "base/limits.h"
#include "base/tokens.h"
#include "grammar/tree.h"

namespace jointdec {
namespace {

void check_length(size_t symbols) {
  if (symbols > limits::kRuleSymbols) {
    throw LimitError(
        concat("a side of the rule is longer than the limit of ", limits::kRuleSymbols));
  }
}

}  // namespace

const TableRule* RuleParser::parse(std::string_view line) {
  split_words(line, tokens_);
  if (tokens_.empty()) return nullptr;
  // "#" is also a tag of the Penn Treebank, and in Moses's tables a word.
  const bool may_be_rule = dialect_ == Dialect::kMoses ? line.find("|||") != line.npos
                                                       : tokens_.size() > 1 && tokens_[1] == "(";
  if (tokens_[0].starts_with('#') && !may_be_rule) return nullptr;
  fields_.clear();
  for (auto begin = tokens_.begin();;) {
    const auto end = std::find(begin, tokens_.end(), "|||");
    fields_.emplace_back(begin, end);
    if (end == tokens_.end()) break;
    begin = end + 1;
  }
  const bool head_first =
      (dialect_ == Dialect::kCdec || dialect_ == Dialect::kJoshua) && !reads_trees();
  // This only bounds the work: a dialect spells a symbol with two tokens at most, and adds a head.
  for (size_t side : {0, 1}) check_length(field(side + head_first).size() / 2);
  rule_.source.clear();
  rule_.labels.clear();
  rule_.target.clear();
  rule_.features.clear();
  rule_.alignment.clear();
  tail_numbers_.clear();
  if (dialect_ == Dialect::kMoses) {
    parse_moses();
  } else if (dialect_ == Dialect::kTravatar) {
    parse_travatar();
  } else {
    parse_cdec();
  }
  return &rule_;
}

void RuleParser::check_sides() const {
  check_length(rule_.source.size());
  check_length(rule_.target.size());
  if (rule_.source.empty()) throw Error("the source side is empty");
  if (rule_.source == std::vector{symbol::kGap}) throw Error("the source side is only a gap");
  if (!rule_.uses_each_tail_once()) {
    throw Error("each ", reads_trees() ? "variable" : "gap", " must stand once on each side");
  }
}

void RuleParser::parse_features(Field tokens) {
  size_t unnamed = 0;
  for (std::string_view token : tokens) {
    const size_t equals = token.rfind('=');
    if (equals != token.npos) {
      add_feature(token.substr(0, equals), token.substr(equals + 1), token);
      continue;
    }
    add_feature('f' + std::to_string(unnamed++), token, token);
    if (dialect_ == Dialect::kJoshua) rule_.features.back().value *= -1;  // they are costs
  }
}

void RuleParser::add_feature(std::string_view name, std::string_view value,
                             std::string_view token) {
  if (value.starts_with('+')) value.remove_prefix(1);
  const float number = static_cast<float>(to_number<double>(value).value_or(NAN));
  if (!std::isfinite(number) || name.empty()) {
    throw Error("the feature '", token, "' is not a finite number, or a name=number");
  }
  rule_.features.push_back({names_.features.add(name), number});
}

void RuleParser::parse_alignment(Field tokens, bool positions_count_gaps) {
  for (std::string_view token : tokens) {
    // Gives nothing for the position of a gap.
    auto word_index = [&](const std::vector<Symbol>& side, std::string_view text) {
      uint32_t left = to_number<uint32_t>(text).value_or(UINT32_MAX), words = 0;
      for (Symbol part : side) {
        const bool is_word = symbol::is_word(part);
        if (!is_word && !(positions_count_gaps && symbol::is_tail(part))) continue;
        if (left-- == 0) return is_word ? std::optional(words) : std::nullopt;
        words += is_word;
      }
      throw Error("'", token, "' is no alignment link within the rule");
    };
    const size_t dash = token.find('-');
    const auto source = word_index(rule_.source, token.substr(0, dash));
    const auto target = word_index(rule_.target, dash == token.npos ? "" : token.substr(dash + 1));
    if (source && target) rule_.alignment.push_back({*source, *target});
  }
}

void RuleParser::add_source_tail(Symbol symbol, uint32_t number) {
  if (!kind_.has_tails) {
    throw Error("the rule has a gap, which a phrase pair lacks; try kind hiero");
  }
  rule_.source.push_back(symbol);
  tail_numbers_.push_back(number);
}

uint32_t RuleParser::add_target_tail(uint32_t number, std::string_view token) {
  const auto found = std::ranges::find(tail_numbers_, number);
  if (found == tail_numbers_.end()) throw Error("'", token, "' stands on the target side only");
  rule_.target.push_back(symbol::variable(found - tail_numbers_.begin()));
  return symbol::id(rule_.target.back());
}

void RuleParser::set_target_label(size_t number, std::string_view label) {
  if (kind_.has_labels) {
    if (label.empty()) throw Error("a target label is missing, which kind ", kind_.name, " needs");
    if (rule_.labels.size() <= number) rule_.labels.resize(number + 1);
    rule_.labels[number] = symbol::id(word(names_.labels, label));
  } else if (!label.empty() && label != "X") {
    throw Error("the label '", label, "' is not X, the one label of a ", kind_.name,
                " table; try kind ", reads_trees() ? "t2t" : "s2t");
  }
}

void RuleParser::require_no_source_label(std::string_view label) const {
  if (label.empty() || label == "X") return;
  throw Error("the source label '", label, "' is not X, and kind ", kind_.name, " reads no tree",
              dialect_ == Dialect::kMoses ? "; try kind t2s or t2t" : "");
}

Symbol RuleParser::word(Vocabulary& vocabulary, std::string_view token) const {
  return symbol::word(vocabulary.add(unescape_word(token, escape_)));
}

Symbol RuleParser::source_word(std::string_view token) {
  return reads_trees() ? word(names_.source, unescape_brackets(token)) : word(names_.source, token);
}

}  // namespace jointdec
