#include "tuning/pool.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace jointdec::tuning {
namespace {

// Values are rounded, because one derivation's features can be summed in different orders.
uint64_t mix(uint64_t hash, double value) {
  hash = (hash ^ static_cast<uint64_t>(std::llrint(value * 1024))) * 0x9E3779B97F4A7C15;
  return std::rotl(hash, 29);
}

}  // namespace

void Segment::add_translation(std::string_view text) {
  references_.append_statistics(text, statistics_);
  ++translation_count_;
}

bool Segment::add_candidate(uint32_t translation, std::span<const float> features,
                            std::span<const double> offsets) {
  uint64_t fingerprint = mix(1, translation);
  for (float value : features) fingerprint = mix(fingerprint, value);
  for (double value : offsets) fingerprint = mix(fingerprint, value);
  if (!fingerprints_.insert(fingerprint).second) return false;
  for (size_t row = 0; row < offsets.size(); ++row) {
    size_t term = term_count();
    if (term % kBlock == 0) features_.resize(features_.size() + kBlock * feature_count_);
    for (size_t feature = 0; feature < feature_count_; ++feature) {
      features_[position(term, feature)] = features[row * feature_count_ + feature];
    }
    offsets_.push_back(offsets[row]);
  }
  translations_.push_back(translation);
  first_terms_.push_back(term_count());
  return true;
}

void Segment::multiply(std::span<const double> vector, std::vector<float>& products) const {
  std::vector<std::pair<size_t, float>> factors;
  for (size_t feature = 0; feature < feature_count_; ++feature) {
    if (vector[feature] != 0) factors.emplace_back(feature * kBlock, vector[feature]);
  }
  products.resize((term_count() + kBlock - 1) / kBlock * kBlock);
  for (size_t first = 0; first < term_count(); first += kBlock) {
    using Lanes = float __attribute__((vector_size(16), aligned(4), may_alias));
    Lanes sums[kBlock / 4] = {};
    const float* block = features_.data() + first * feature_count_;
    for (auto [column, factor] : factors) {
      auto values = reinterpret_cast<const Lanes*>(block + column);
      for (size_t i = 0; i < kBlock / 4; ++i) sums[i] += factor * values[i];
    }
    for (size_t i = 0; i < kBlock / 4; ++i) reinterpret_cast<Lanes*>(&products[first])[i] = sums[i];
  }
}

void Segment::add_features(std::vector<float>& factors, std::span<double> sum) const {
  factors.resize((term_count() + kBlock - 1) / kBlock * kBlock);
  for (size_t feature = 0; feature < feature_count_; ++feature) {
    float sums[kBlock] = {};
    for (size_t first = 0; first < term_count(); first += kBlock) {
      // Only differences between terms matter to a gradient, and floats hold those more exactly.
      const float *values = &features_[position(first, feature)],
                  base = features_[position(0, feature)];
      for (size_t i = 0; i < kBlock; ++i) sums[i] += factors[first + i] * (values[i] - base);
    }
    sum[feature] += std::accumulate(sums, sums + kBlock, 0.0);
  }
}

}  // namespace jointdec::tuning
