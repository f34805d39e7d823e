#include "models/reordering.h"

#include <cmath>

#include "base/limits.h"

namespace jointdec {

using namespace reordering_format;

constexpr double kLargestValue = 1e30;  // so that a join's five add up to a float

Reordering::Reordering(std::shared_ptr<const Table> table, uint32_t max_span)
    : table_(std::move(table)), by_widths_(std::min<size_t>(max_span, limits::kSentenceWords)) {
  const Vocabulary& features = table_->names().features;
  for (WordId id = 0; id < features.size(); ++id) {
    if (features[id] != kWidthsFeature && std::ranges::count(kWordFeatures, features[id]) == 0) {
      throw Error(table_->name(), ": a reordering table has no feature ", features[id],
                  "; correct `reordering` in jointdec.toml");
    }
  }
  for (uint32_t left = 1; left < by_widths_.size(); ++left) {
    const Table::Node node = child(table_->root(), std::to_string(left));
    by_widths_[left].resize(by_widths_.size() - left + 1);
    for (uint32_t right = 1; node && right < by_widths_[left].size(); ++right) {
      by_widths_[left][right] = value(child(node, std::to_string(right)), kWidthsFeature);
    }
  }
}

std::vector<Reordering::WordValues> Reordering::look_up(
    const std::vector<std::string>& words) const {
  std::vector<WordValues> values;
  for (const std::string& word : words) {
    const Table::Node node = child(table_->root(), word);
    std::ranges::transform(kWordFeatures, values.emplace_back().begin(),
                           [&](const char* feature) { return value(node, feature); });
  }
  return values;
}

Table::Node Reordering::child(Table::Node node, std::string_view word) const {
  const WordId id = table_->names().source.find(word);
  return id == Vocabulary::kAbsent ? Table::Node() : table_->child(node, symbol::word(id));
}

float Reordering::value(Table::Node node, std::string_view feature) const {
  if (node.group_count == 0) return 0;
  const WordId wanted = table_->names().features.find(feature);
  ByteReader group = table_->reader(table_->reader(table_->groups(node)).string());
  TableRule rule;
  double sum = 0;
  for (uint32_t left = table_->read_group_head(group, rule); left > 0; --left) {
    table_->read_rule(group, rule);
    for (const auto [id, value] : rule.features) sum += id == wanted ? value : 0;
  }
  if (std::abs(sum) > kLargestValue) {
    throw Error(table_->name(), ": a value of ", feature, " is beyond ±", kLargestValue,
                "; give log odds");
  }
  return sum;
}

}  // namespace jointdec
