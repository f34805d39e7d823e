// BLEU and chrF as sacrebleu defines them: statistics for each segment, and a score of their sum.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace jointdec::tuning {

// BLEU's statistics: both lengths, then matches for each order, then totals for each order.
// chrF's: for each order, the n-grams of the hypothesis, of the reference, and of both.
enum class Metric { kBleu, kChrf };

size_t statistic_count(Metric metric);
double metric_score(Metric metric, std::span<const double> statistics);

// One segment's references. All text is already tokenised and cased as it is to be compared.
class References {
 public:
  References(Metric metric, const std::vector<std::string>& texts);

  void append_statistics(std::string_view hypothesis, std::vector<int32_t>& statistics) const;

 private:
  std::vector<std::string_view> split(std::string_view text) const;
  // For each row of counts_, then each order: how many n-grams match, clipped at that row's count.
  std::vector<int32_t> count_matches(std::span<const std::string_view> symbols) const;

  Metric metric_;
  size_t order_;
  std::vector<int32_t> lengths_;
  std::unordered_map<std::string, uint32_t> unigrams_;
  std::unordered_map<uint64_t, uint32_t> extensions_;  // (n-gram, unigram) to the longer n-gram
  // By n-gram: one row for each reference for chrF, and for BLEU one row of their maxima.
  std::vector<std::vector<int32_t>> counts_;
};

}  // namespace jointdec::tuning
