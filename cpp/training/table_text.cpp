#include "training/table_text.h"

#include "grammar/rule_format.h"
#include "training/rule_filter.h"

namespace jointdec {
namespace {

constexpr size_t kChunkBytes = 1 << 20;

// A table stores no zeros, so its text might lose a feature, or name them in another order.
TableRule with_every_feature(TableRule rule, const TableNames& names) {
  std::vector<FeatureValue> features;
  for (uint32_t id = 0; id < names.features.size(); ++id) features.push_back({id, 0});
  for (const FeatureValue& feature : rule.features) features[feature.id].value += feature.value;
  rule.features = std::move(features);
  return rule;
}

}  // namespace

bool needs_escape(const Table& table) {
  for (const Vocabulary* words : {&table.names().source, &table.names().target}) {
    for (WordId id = 0; id < words->size(); ++id) {
      const std::string_view word = (*words)[id];
      const bool is_bracketed = word.starts_with('[') && word.ends_with(']');
      if (is_bracketed && table.shape() == SourceShape::kString) return true;
      if (word.find("|||") != word.npos) return true;
    }
  }
  return false;
}

uint64_t write_rules(const Table& table, const std::optional<std::vector<std::string>>& inputs,
                     uint32_t max_span, Binarize direction, Escape escape,
                     const std::function<void(std::string_view)>& write, const Stop& stop) {
  std::string text;
  uint64_t count = 0;
  auto flush = [&] {
    stop.check();
    write(text);
    text.clear();
  };
  auto put = [&](const TableRule& rule) {
    text += format_rule(count > 0 ? rule : with_every_feature(rule, table.names()), table.names(),
                        table.shape(), escape);
    text += '\n';
    ++count;
    if (text.size() >= kChunkBytes) flush();
  };
  if (inputs) {
    RuleFilter filter(table);
    for (const std::string& input : *inputs) {
      stop.check();
      if (table.shape() == SourceShape::kTree) {
        filter.add_tree(binarize(parse_tree(input), direction));
      } else {
        filter.add_sentence(input, max_span);
      }
    }
    filter.for_each_rule(put);
  } else {
    table.for_each_rule(put);
  }
  flush();
  return count;
}

}  // namespace jointdec
