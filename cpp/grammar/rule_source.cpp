#include "grammar/rule_source.h"

#include <algorithm>
#include <cmath>

#include "base/limits.h"

namespace jointdec {

// Checks a source side against the forms in table_rule.h. It does not check that a fragment's
// brackets match.
bool RuleSource::is_source_side(const std::vector<Symbol>& source) const {
  const bool is_tree = shape_ == SourceShape::kTree;
  const bool is_flat = is_tree && source.size() > 1 && source[1] == symbol::kFlat;
  auto is_allowed = [&](Symbol part) {
    const symbol::Type type = symbol::type(part);
    if (type == symbol::kMark)
      return is_tree ? !is_flat && part == symbol::kClose : part == symbol::kGap;
    return symbol::id(part) < names_.source.size() &&
           (type == symbol::kWord || (is_tree && !(is_flat && type == symbol::kOpen)));
  };
  if (source.empty()) return false;
  if (is_tree &&
      (symbol::type(source[0]) != symbol::kOpen || symbol::id(source[0]) >= names_.source.size()))
    return false;
  return std::all_of(source.begin() + is_tree + is_flat, source.end(), is_allowed);
}

uint32_t RuleSource::read_group_head(ByteReader& group, TableRule& rule) const {
  rule.source.resize(group.below(limits::kRuleSymbols + 1));
  for (Symbol& symbol : rule.source) symbol = group.below(UINT32_MAX);
  group.require(is_source_side(rule.source));
  rule.labels.resize(group.below(limits::kRuleSymbols + 2));
  for (WordId& label : rule.labels) label = group.below(names_.labels.size());
  group.require(rule.labels.empty() || rule.labels.size() == rule.arity() + 1);
  const uint32_t count = group.count();
  group.require(count > 0);
  return count;
}

void RuleSource::append_features(ByteReader& group, std::vector<FeatureValue>& features) const {
  for (uint32_t left = group.count(); left > 0; --left) {
    features.push_back({group.below(names_.features.size()), group.fixed<float>()});
    group.require(std::isfinite(features.back().value));
  }
}

void RuleSource::read_features_and_target(ByteReader& group, TableRule& rule) const {
  rule.features.clear();
  append_features(group, rule.features);
  rule.target.resize(group.below(limits::kRuleSymbols + 1));
  for (Symbol& symbol : rule.target) {
    symbol = group.below(UINT32_MAX);
    group.require(!symbol::is_word(symbol) || symbol::id(symbol) < names_.target.size());
  }
  group.require(rule.uses_each_tail_once());
}

void RuleSource::read_rule_without_links(ByteReader& group, TableRule& rule) const {
  read_features_and_target(group, rule);
  for (uint64_t left = 2 * uint64_t{group.count()}; left > 0; --left) group.varint();
}

void RuleSource::read_rule(ByteReader& group, TableRule& rule) const {
  read_features_and_target(group, rule);
  rule.alignment.resize(group.count());
  const size_t source_words = std::ranges::count_if(rule.source, symbol::is_word);
  const size_t target_words = std::ranges::count_if(rule.target, symbol::is_word);
  for (WordLink& link : rule.alignment) {
    link = {group.below(source_words), group.below(target_words)};
  }
}

void put_rule(std::string& out, const TableRule& rule) {
  auto is_stored = [](const FeatureValue& feature) { return feature.value != 0; };
  put_varint(out, std::ranges::count_if(rule.features, is_stored));
  for (const FeatureValue& feature : rule.features) {
    if (!is_stored(feature)) continue;
    put_varint(out, feature.id);
    put_fixed(out, feature.value);
  }
  put_list(out, rule.target);
  put_varint(out, rule.alignment.size());
  for (const WordLink& link : rule.alignment) {
    put_varint(out, link.source);
    put_varint(out, link.target);
  }
}

void put_group(std::string& out, const std::vector<Symbol>& source,
               const std::vector<WordId>& labels, uint64_t count, std::string_view rules) {
  std::string head;
  put_list(head, source);
  put_list(head, labels);
  put_varint(head, count);
  put_varint(out, head.size() + rules.size());
  out.append(head).append(rules);
}

}  // namespace jointdec
