#include "grammar/table_builder.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "grammar/table_writer.h"

namespace jointdec {
namespace {

constexpr size_t kBlockValues = 1 << 18;

// Calls visit(index, list, values in each item) for the lists of a rule.
template <class AnyRule, class Visit>
void for_each_list(AnyRule& rule, Visit visit) {
  static_assert(sizeof(FeatureValue) == 8 && sizeof(WordLink) == 8);
  visit(0, rule.source, 1);
  visit(1, rule.labels, 1);
  visit(2, rule.target, 1);
  visit(3, rule.features, 2);
  visit(4, rule.alignment, 2);
}

}  // namespace

void TableBuilder::add_line(std::string_view line) {
  ++line_number_;
  const TableRule* rule;
  try {
    rule = parser_.parse(line);
  } catch (const Error& error) {
    throw Error(name_, ", line ", line_number_, ": ", error.what());
  }
  if (!rule) return;

  Stored& stored = rules_.emplace_back();
  size_t total = 0;
  for_each_list(*rule, [&](int index, const auto& list, size_t width) {
    total += stored.sizes[index] = list.size() * width;
  });
  if (blocks_.empty() || blocks_.back().size() + total > blocks_.back().capacity()) {
    blocks_.emplace_back().reserve(std::max(kBlockValues, total));
  }
  std::vector<uint32_t>& block = blocks_.back();
  block.resize(block.size() + total);
  uint32_t* at = block.data() + block.size() - total;
  stored.values = at;
  for_each_list(*rule, [&](int index, const auto& list, size_t) {
    if (!list.empty()) std::memcpy(at, list.data(), stored.sizes[index] * sizeof *at);
    at += stored.sizes[index];
  });
}

std::shared_ptr<Table> TableBuilder::finish(const Stop& stop) {
  std::ranges::stable_sort(rules_, [&](const Stored& a, const Stored& b) {
    stop.check();
    const uint32_t *a_labels = a.values + a.sizes[0], *b_labels = b.values + b.sizes[0];
    const auto order =
        std::lexicographical_compare_three_way(a.values, a_labels, b.values, b_labels);
    if (order != 0) return order < 0;
    return std::lexicographical_compare(a_labels, a_labels + a.sizes[1], b_labels,
                                        b_labels + b.sizes[1]);
  });
  TableWriter writer(parser_.shape(), "");
  TableRule rule;
  for (const Stored& stored : rules_) {
    stop.check();
    const uint32_t* at = stored.values;
    for_each_list(rule, [&](int index, auto& list, size_t width) {
      list.resize(stored.sizes[index] / width);
      if (!list.empty()) std::memcpy(list.data(), at, stored.sizes[index] * sizeof *at);
      at += stored.sizes[index];
    });
    writer.add(rule);
  }
  rules_ = {};
  blocks_ = {};
  return Table::from_bytes(writer.finish(parser_.names()), name_);
}

}  // namespace jointdec
