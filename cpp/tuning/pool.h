// The candidates that decoding has found so far, for each segment of a development set.
//
// A candidate is a translation with one or more terms. A term is a feature vector and an offset,
// and the candidate's score is ln sum exp(weights . features + offset). A translation may be
// several candidates, of which the highest counts: masses from different runs are never added.
#pragma once

#include <unordered_set>

#include "tuning/metrics.h"

namespace jointdec::tuning {

class Segment {
 public:
  Segment(References references, size_t feature_count)
      : references_(std::move(references)), feature_count_(feature_count) {}

  // Translations are numbered in the order of these calls.
  void add_translation(std::string_view text);
  // False if it was there already. `features` has one row for each offset.
  bool add_candidate(uint32_t translation, std::span<const float> features,
                     std::span<const double> offsets);

  size_t translation_count() const { return translation_count_; }
  size_t candidate_count() const { return translations_.size(); }
  size_t term_count() const { return offsets_.size(); }
  bool has_sums() const { return term_count() > candidate_count(); }
  uint32_t translation(size_t candidate) const { return translations_[candidate]; }
  uint32_t first_term(size_t candidate) const { return first_terms_[candidate]; }
  double offset(size_t term) const { return offsets_[term]; }
  std::span<const int32_t> statistics(size_t translation) const {
    size_t width = statistics_.size() / translation_count_;
    return std::span(statistics_).subspan(translation * width, width);
  }

  // products[term] = vector . features. `products` may get a few more elements.
  void multiply(std::span<const double> vector, std::vector<float>& products) const;
  // sum += factors[term] * features, for all terms. The factors must add up to 0, and may get a few
  // more elements.
  void add_features(std::vector<float>& factors, std::span<double> sum) const;

 private:
  // Terms lie in blocks, feature by feature: a product is then vector arithmetic, and one along
  // an axis reads only that feature.
  static constexpr size_t kBlock = 16;
  size_t position(size_t term, size_t feature) const {
    return (term / kBlock * feature_count_ + feature) * kBlock + term % kBlock;
  }

  References references_;
  size_t feature_count_;
  size_t translation_count_ = 0;
  std::vector<int32_t> statistics_;
  std::vector<uint32_t> translations_;
  std::vector<uint32_t> first_terms_{0};
  std::vector<float> features_;
  std::vector<double> offsets_;
  std::unordered_set<uint64_t> fingerprints_;
};

struct Pool {
  Metric metric;
  size_t feature_count;
  std::vector<Segment> segments;
};

}  // namespace jointdec::tuning
