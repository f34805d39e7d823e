#include "tuning/metrics.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/tokens.h"

namespace jointdec::tuning {
namespace {

constexpr size_t kBleuOrder = 4;
constexpr size_t kChrfOrder = 6;
constexpr double kChrfBetaSquared = 4;
constexpr uint32_t kAbsent = UINT32_MAX;

uint64_t key(uint32_t ngram, uint32_t unigram) { return uint64_t{ngram} << 32 | unigram; }

int32_t ngram_count(size_t length, size_t n) { return length > n ? length - n : 0; }

double bleu(std::span<const double> statistics) {
  double length = statistics[0], reference_length = statistics[1];
  auto matches = statistics.subspan(2), totals = statistics.subspan(2 + kBleuOrder);
  if (matches[0] == 0 || totals[kBleuOrder - 1] == 0) return 0;
  double product = 1, smoothed = 1;
  for (size_t n = 0; n < kBleuOrder; ++n) {
    product *= (matches[n] > 0 ? matches[n] : smoothed /= 2) / totals[n];
  }
  double brevity = length < reference_length ? std::exp(1 - reference_length / length) : 1;
  return 100 * brevity * std::sqrt(std::sqrt(product));
}

double chrf(std::span<const double> statistics) {
  double precision = 0, recall = 0, orders = 0;
  for (size_t n = 0; n < kChrfOrder; ++n) {
    auto counts = statistics.subspan(3 * n);
    if (counts[0] == 0 || counts[1] == 0) continue;
    precision += counts[2] / counts[0];
    recall += counts[2] / counts[1];
    ++orders;
  }
  if (precision == 0) return 0;
  precision /= orders;
  recall /= orders;
  return 100 *
         ((1 + kChrfBetaSquared) * precision * recall / (kChrfBetaSquared * precision + recall));
}

}  // namespace

size_t statistic_count(Metric metric) {
  return metric == Metric::kBleu ? 2 + 2 * kBleuOrder : 3 * kChrfOrder;
}

double metric_score(Metric metric, std::span<const double> statistics) {
  return metric == Metric::kBleu ? bleu(statistics) : chrf(statistics);
}

References::References(Metric metric, const std::vector<std::string>& texts)
    : metric_(metric), order_(metric == Metric::kBleu ? kBleuOrder : kChrfOrder) {
  if (texts.empty()) throw Error("a segment has no reference");
  auto size = [&] { return unigrams_.size() + extensions_.size(); };
  for (const std::string& text : texts) {
    std::vector<uint32_t> ids;
    for (auto symbol : split(text)) {
      ids.push_back(unigrams_.try_emplace(std::string(symbol), size()).first->second);
    }
    lengths_.push_back(ids.size());
    std::vector<int32_t>& counts = counts_.emplace_back();
    for (size_t begin = 0; begin < ids.size(); ++begin) {
      uint32_t ngram = ids[begin];
      for (size_t end = begin; end < std::min(ids.size(), begin + order_); ++end) {
        if (end > begin)
          ngram = extensions_.try_emplace(key(ngram, ids[end]), size()).first->second;
        counts.resize(size());
        ++counts[ngram];
      }
    }
  }
  for (auto& counts : counts_) counts.resize(size());
  for (; metric == Metric::kBleu && counts_.size() > 1; counts_.pop_back()) {
    std::ranges::transform(counts_[0], counts_.back(), counts_[0].begin(), std::ranges::max);
  }
}

std::vector<std::string_view> References::split(std::string_view text) const {
  std::vector<std::string_view> symbols;
  symbols.reserve(text.size());
  if (metric_ == Metric::kBleu) {
    split_words(text, symbols);
    return symbols;
  }
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    for (++end; end < text.size() && (text[end] & 0xC0) == 0x80;) ++end;  // UTF-8 continuation
    if (!is_blank(text[begin])) symbols.push_back(text.substr(begin, end - begin));
  }
  return symbols;
}

std::vector<int32_t> References::count_matches(std::span<const std::string_view> symbols) const {
  std::vector<uint32_t> ids;
  ids.reserve(symbols.size());
  for (auto symbol : symbols) {
    auto found = unigrams_.find(std::string(symbol));
    ids.push_back(found == unigrams_.end() ? kAbsent : found->second);
  }
  std::vector<int32_t> seen(counts_[0].size()), matches(counts_.size() * order_);
  for (size_t begin = 0; begin < ids.size(); ++begin) {
    uint32_t ngram = ids[begin];
    for (size_t n = 0; n < order_ && begin + n < ids.size() && ids[begin + n] != kAbsent; ++n) {
      if (n > 0) {
        auto found = extensions_.find(key(ngram, ids[begin + n]));
        if (found == extensions_.end()) break;
        ngram = found->second;
      }
      ++seen[ngram];
      for (size_t row = 0; row < counts_.size(); ++row) {
        matches[row * order_ + n] += seen[ngram] <= counts_[row][ngram];
      }
    }
  }
  return matches;
}

void References::append_statistics(std::string_view hypothesis,
                                   std::vector<int32_t>& statistics) const {
  auto symbols = split(hypothesis);
  auto matches = count_matches(symbols);
  int32_t length = symbols.size();
  if (metric_ == Metric::kBleu) {
    statistics.push_back(length);
    statistics.push_back(std::ranges::min(
        lengths_, {}, [&](int32_t other) { return std::pair(std::abs(other - length), other); }));
    statistics.insert(statistics.end(), matches.begin(), matches.end());
    for (size_t n = 0; n < order_; ++n) statistics.push_back(ngram_count(length, n));
    return;
  }
  std::array<double, 3 * kChrfOrder> best{}, counts{};
  for (size_t row = 0; row < counts_.size(); ++row) {
    for (size_t n = 0; n < order_; ++n) {
      counts[3 * n + 1] = ngram_count(lengths_[row], n);
      counts[3 * n] = counts[3 * n + 1] > 0 ? ngram_count(length, n) : 0;
      counts[3 * n + 2] = matches[row * order_ + n];
    }
    if (row == 0 || chrf(counts) > chrf(best)) best = counts;
  }
  statistics.insert(statistics.end(), best.begin(), best.end());
}

}  // namespace jointdec::tuning
