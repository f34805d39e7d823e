#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "grammar/entities.h"
#include "grammar/kind.h"
#include "grammar/table_rule.h"

namespace jointdec {

enum class Dialect { kCdec, kJoshua, kMoses, kTravatar };

template <class Number>
std::optional<Number> to_number(std::string_view text) {
  Number value;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Reads the lines of a text table, and gathers their names. Each dialect has a file of its own.
class RuleParser {
 public:
  RuleParser(const Kind& kind, Dialect dialect, Escape escape)
      : kind_(kind), dialect_(dialect), escape_(escape) {}

  // Gives nothing for a blank line or a comment. The rule lasts until the next call.
  // An Error does not say which line it is about.
  const TableRule* parse(std::string_view line);

  SourceShape shape() const { return kind_.shape; }
  const TableNames& names() const { return names_; }

 private:
  using Field = std::span<const std::string_view>;

  void parse_cdec();
  void parse_cdec_source(std::string_view head, Field source, Field target);
  void parse_cdec_fragment(Field tokens);
  void parse_cdec_target(Field source, Field target);
  void parse_moses();
  void parse_moses_values(Field probabilities, Field sparse);
  void parse_travatar();
  void parse_travatar_fragment(Field tokens);
  void parse_travatar_string(Field tokens);

  void parse_features(Field tokens);
  void add_feature(std::string_view name, std::string_view value, std::string_view token);
  void parse_alignment(Field tokens, bool positions_count_gaps);
  void add_source_tail(Symbol symbol, uint32_t number);
  // Gives the tail's place in the source side.
  uint32_t add_target_tail(uint32_t number, std::string_view token);
  // The head's label is number 0, and the tails' follow.
  void set_target_label(size_t number, std::string_view label);
  void require_no_source_label(std::string_view label) const;
  void check_sides() const;

  Symbol word(Vocabulary& vocabulary, std::string_view token) const;
  Symbol source_word(std::string_view token);
  WordId source_label(std::string_view label) { return symbol::id(word(names_.source, label)); }
  Field field(size_t index) const { return index < fields_.size() ? fields_[index] : Field(); }
  bool reads_trees() const { return kind_.shape == SourceShape::kTree; }

  Kind kind_;
  Dialect dialect_;
  Escape escape_;
  TableNames names_;
  TableRule rule_;
  std::vector<std::string_view> tokens_;
  std::vector<Field> fields_;
  std::vector<uint32_t> tail_numbers_;  // as the line numbers them, in source order
};

}  // namespace jointdec
