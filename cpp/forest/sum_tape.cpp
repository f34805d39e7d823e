#include "forest/sum_tape.h"

#include <ranges>

#include "base/limits.h"
#include "forest/hypergraph_builder.h"

namespace jointdec {

void SumTape::add(const Term& term) {
  if (terms_.size() >= limits::kEdges) HypergraphBuilder::fail_too_large();
  terms_.push_back(term);
}

std::vector<std::vector<double>> SumTape::expected_features(std::span<const uint32_t> roots,
                                                            size_t sum_count, size_t width,
                                                            const Stop& stop) const {
  // Only the sums below the roots get a row of features. Row 0 is all zeros.
  std::vector<uint32_t> rows(sum_count);
  size_t row_count = 1;
  auto need = [&](uint32_t sum) {
    if (sum != kOne && rows[sum] == 0) rows[sum] = row_count++;
  };
  for (uint32_t root : roots) need(root);
  for (const Term& term : terms_ | std::views::reverse) {
    if (rows[term.sum] == 0) continue;
    for (uint32_t factor : term.factors) need(factor);
  }
  if (row_count * width * sizeof(double) > limits::kResultBytes)
    HypergraphBuilder::fail_too_large();

  std::vector<double> values(row_count * width);
  auto row_of = [&](uint32_t sum) { return &values[rows[sum] * width]; };
  std::vector<FeatureValue> features;
  for (const Term& term : terms_) {
    if (rows[term.sum] == 0) continue;
    stop.check();
    const double share = term.share;
    double* row = row_of(term.sum);
    if (term.rule) {
      features.clear();
      term.rule->origin->append_features(*term.rule, features);
      for (const auto [id, value] : features) row[id] += share * value;
    } else {
      const double *a = row_of(term.factors[0]), *b = row_of(term.factors[1]),
                   *c = row_of(term.factors[2]);
      for (size_t id = 0; id < width; ++id) row[id] += share * (a[id] + b[id] + c[id]);
    }
  }
  std::vector<std::vector<double>> expected;
  for (uint32_t root : roots) expected.emplace_back(row_of(root), row_of(root) + width);
  return expected;
}

}  // namespace jointdec
