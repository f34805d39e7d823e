// The methods of Point that smooth the metric: expected statistics and their gradient.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "tuning/point.h"

namespace jointdec::tuning {
namespace {

constexpr double kNegligible = -10;  // a log probability, relative to the winner's
constexpr uint32_t kNone = UINT32_MAX;

// Calls work(index, row) on threads, and adds the rows up in order.
template <class Work>
std::vector<double> sum_rows(size_t count, size_t width, size_t threads, Work work) {
  std::vector<double> rows(count * width), sum(width);
  parallel_for(count, threads, [&](size_t index, size_t) {
    work(index, std::span(rows).subspan(index * width, width));
  });
  for (size_t i = 0; i < rows.size(); ++i) sum[i % width] += rows[i];
  return sum;
}

}  // namespace

std::vector<double> Point::expect(double sharpness) {
  size_t width = statistic_count(pool_.metric);
  return sum_rows(views_.size(), width, threads_, [&](size_t index, std::span<double> row) {
    const Segment& segment = pool_.segments[index];
    View& view = views_[index];
    const std::vector<double>& scores = view.candidates();
    double top = scores[view.winner], threshold = top + kNegligible / sharpness;

    view.probabilities.clear();
    std::vector<uint32_t> slots(segment.translation_count(), kNone);
    for (uint32_t c = 0; c < scores.size(); ++c) {
      if (scores[c] < threshold) continue;
      uint32_t& slot = slots[segment.translation(c)];
      if (slot == kNone) {
        slot = view.probabilities.size();
        view.probabilities.push_back({c, 0});
      } else if (scores[c] > scores[view.probabilities[slot].candidate]) {
        view.probabilities[slot].candidate = c;
      }
    }
    double mass = 0;
    for (auto& [candidate, probability] : view.probabilities) {
      mass += probability = std::exp(static_cast<float>(sharpness * (scores[candidate] - top)));
    }
    for (auto& [candidate, probability] : view.probabilities) {
      probability /= mass;
      auto statistics = segment.statistics(segment.translation(candidate));
      for (size_t i = 0; i < width; ++i) row[i] += double{probability} * statistics[i];
    }
  });
}

std::vector<double> Point::gradient(std::span<const double> gains, double sharpness) const {
  size_t width = pool_.feature_count + 1;
  return sum_rows(views_.size(), width, threads_, [&](size_t index, std::span<double> row) {
    const Segment& segment = pool_.segments[index];
    const View& view = views_[index];
    std::vector<double> utilities;
    utilities.reserve(view.probabilities.size());
    double mean = 0, mass = 0;
    for (auto [candidate, probability] : view.probabilities) {
      auto statistics = segment.statistics(segment.translation(candidate));
      utilities.push_back(std::inner_product(gains.begin(), gains.end(), statistics.begin(), 0.0));
      mean += probability * utilities.back();
      mass += probability;
    }
    mean /= mass;
    std::vector<float> factors(segment.term_count());
    for (size_t i = 0; auto [candidate, probability] : view.probabilities) {
      double coefficient = probability * (utilities[i++] - mean),
             score = view.candidates()[candidate];
      row.back() += coefficient * score;
      for (size_t t = segment.first_term(candidate); t < segment.first_term(candidate + 1); ++t) {
        double share = view.terms[t] == score ? 1 : std::exp(view.terms[t] - score);
        factors[t] = sharpness * coefficient * share;
      }
    }
    segment.add_features(factors, row);
  });
}

}  // namespace jointdec::tuning
