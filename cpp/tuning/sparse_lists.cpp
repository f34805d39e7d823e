#include "tuning/sparse_lists.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "base/parallel.h"

namespace jointdec::tuning {
namespace {

constexpr double kNegligible = -14;  // a log probability, relative to the winner's

}  // namespace

void SparseLists::add(const std::vector<std::string>& references,
                      std::span<const std::string_view> texts, std::span<const double> offsets,
                      std::span<const uint32_t> sizes, std::vector<FeatureValue> values) {
  List list;
  const References compared(metric_, references);
  for (std::string_view text : texts) compared.append_statistics(text, list.statistics);
  list.offsets.assign(offsets.begin(), offsets.end());
  for (uint32_t size : sizes) list.starts.push_back(list.starts.back() + size);
  if (texts.empty() || list.starts.back() != values.size() ||
      std::ranges::any_of(values, [&](FeatureValue each) { return each.id >= feature_count_; })) {
    throw std::invalid_argument("a list's translations and values do not fit");
  }
  list.values = std::move(values);
  lists_.push_back(std::move(list));
}

std::vector<double> SparseLists::expect(std::span<const double> weights, double sharpness,
                                        std::span<const uint32_t> segments) {
  segments_.assign(segments.begin(), segments.end());
  sharpness_ = sharpness;
  const size_t width = statistic_count();
  std::vector<double> rows(segments.size() * width);
  parallel_for(segments.size(), threads_, [&](size_t index, size_t) {
    List& list = lists_.at(segments[index]);
    std::vector<double>& values = list.probabilities = list.offsets;
    for (size_t at = 0; at < values.size(); ++at) {
      for (const auto [id, value] : list.features(at)) values[at] += weights[id] * value;
    }
    const size_t winner = std::ranges::max_element(values) - values.begin();
    const double top = values[winner];
    double mass = 0;
    for (size_t at = 0; at < values.size(); ++at) {
      const double log_odds = at == winner ? 0 : sharpness * (values[at] - top);
      // A tie under an infinite sharpness gives NaN, and so loses.
      mass += values[at] = log_odds > kNegligible ? std::exp(log_odds) : 0;
    }
    for (size_t at = 0; at < values.size(); ++at) {
      if ((values[at] /= mass) == 0) continue;
      for (size_t i = 0; i < width; ++i) {
        rows[index * width + i] += values[at] * list.statistics[at * width + i];
      }
    }
  });
  return rows;
}

std::vector<double> SparseLists::gradient(std::span<const double> gains) {
  parallel_for(segments_.size(), threads_, [&](size_t index, size_t) {
    List& list = lists_[segments_[index]];
    list.slopes.assign(list.offsets.size(), 0);
    double mean = 0;
    for (size_t at = 0; at < list.slopes.size(); ++at) {
      if (list.probabilities[at] == 0) continue;
      const int32_t* statistics = &list.statistics[at * gains.size()];
      list.slopes[at] = std::inner_product(gains.begin(), gains.end(), statistics, 0.0);
      mean += list.probabilities[at] * list.slopes[at];
    }
    for (size_t at = 0; at < list.slopes.size(); ++at) {
      list.slopes[at] = sharpness_ * list.probabilities[at] * (list.slopes[at] - mean);
    }
  });
  std::vector<double> sum(feature_count_);
  for (uint32_t segment : segments_) {
    const List& list = lists_[segment];
    for (size_t at = 0; at < list.slopes.size(); ++at) {
      if (list.probabilities[at] == 0) continue;
      for (const auto [id, value] : list.features(at)) sum[id] += list.slopes[at] * value;
    }
  }
  return sum;
}

}  // namespace jointdec::tuning
