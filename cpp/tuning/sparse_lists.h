// Fixed lists of translations with sparse feature vectors, for a tuner that follows the gradient of
// the expected metric. Time and memory grow with the values that are there, and not with the number
// of features. No result depends on the number of threads.
#pragma once

#include <span>
#include <vector>

#include "grammar/table_rule.h"
#include "tuning/metrics.h"

namespace jointdec::tuning {

class SparseLists {
 public:
  SparseLists(Metric metric, size_t feature_count, size_t threads)
      : metric_(metric), feature_count_(feature_count), threads_(threads) {}

  // Appends a segment. Translation i scores `offsets[i]`, plus the weighted sum of its `sizes[i]`
  // values, which follow those of the translation before it.
  void add(const std::vector<std::string>& references, std::span<const std::string_view> texts,
           std::span<const double> offsets, std::span<const uint32_t> sizes,
           std::vector<FeatureValue> values);

  size_t feature_count() const { return feature_count_; }
  size_t statistic_count() const { return tuning::statistic_count(metric_); }

  // A row of expected statistics for each of the segments, if its translation is drawn with a
  // probability in proportion to exp(sharpness * score). An infinite sharpness draws the first of
  // the best.
  std::vector<double> expect(std::span<const double> weights, double sharpness,
                             std::span<const uint32_t> segments);
  // The gradient of the dot product of `gains` and the sum of the rows that expect() last gave.
  std::vector<double> gradient(std::span<const double> gains);

 private:
  struct List {
    std::vector<int32_t> statistics;  // a row for each translation
    std::vector<double> offsets;
    std::vector<uint32_t> starts{0};
    std::vector<FeatureValue> values;
    std::vector<double> probabilities, slopes;  // the latter by each translation's score

    std::span<const FeatureValue> features(size_t at) const {
      return std::span(values).subspan(starts[at], starts[at + 1] - starts[at]);
    }
  };

  const Metric metric_;
  const size_t feature_count_, threads_;
  std::vector<List> lists_;
  // Of the last call of expect().
  std::vector<uint32_t> segments_;
  double sharpness_ = 0;
};

}  // namespace jointdec::tuning
