#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "grammar/entities.h"
#include "grammar/table_rule.h"

namespace jointdec {

enum class Dialect { kCdec, kTravatar };

// Reads the lines of a text table, and gathers their names.
class RuleParser {
 public:
  RuleParser(Dialect dialect, Escape escape) : dialect_(dialect), escape_(escape) {}

  // Gives nothing for a blank line or a comment. The rule lasts until the next call.
  // An Error does not say which line it is about.
  const TableRule* parse(std::string_view line);

  SourceShape shape() const {
    return dialect_ == Dialect::kTravatar ? SourceShape::kTree : SourceShape::kString;
  }
  const TableNames& names() const { return names_; }

 private:
  using Field = std::span<const std::string_view>;

  void parse_cdec();
  void parse_travatar();
  void parse_fragment(Field tokens);
  void parse_features(Field tokens);
  void parse_alignment(Field tokens, bool positions_count_gaps);
  void add_source_tail(Symbol symbol, uint32_t number);
  void add_target_tail(uint32_t number, std::string_view token);
  Symbol word(Vocabulary& vocabulary, std::string_view token) const;
  Field field(size_t index) const { return index < fields_.size() ? fields_[index] : Field(); }

  Dialect dialect_;
  Escape escape_;
  TableNames names_;
  TableRule rule_;
  std::vector<std::string_view> tokens_;
  std::vector<Field> fields_;
  std::vector<uint32_t> tail_numbers_;  // as the line numbers them, in source order
};

}  // namespace jointdec
