// The metrics of tuning, each as statistics for a segment and a score of their sum.
// BLEU and chrF are as sacrebleu defines them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tuning/matching.h"

namespace jointdec::tuning {

enum class Metric {
  // The lengths of the hypothesis and the reference, matches by order, and totals by order.
  kBleu,
  // For each order, the n-grams of the hypothesis, of the reference, and of both. Then the
  // characters of the hypothesis and the reference, and the words of each.
  kChrf,
  // The mean of the two, with BLEU's statistics before chrF's. Each text has two lines: the
  // tokens for BLEU, and the untokenised text for chrF.
  kBleuChrf,
  // 1 if the hypothesis equals a reference, and 1 to count the segment.
  kAccuracy,
  // The character error rate: the edits to the nearest reference, and that reference's length.
  kCer,
};

size_t statistic_count(Metric metric);

// The metric's usual value, in percent.
double reported_score(Metric metric, std::span<const double> statistics);
// What tuning maximises, from 0 to 100. It is the reported score, except that chrF is lowered for
// output that is too long, and that an error rate is turned round.
double metric_score(Metric metric, std::span<const double> statistics);
// `metric_score` with rounded length penalties, for optimisers that follow a gradient.
double smooth_score(Metric metric, std::span<const double> statistics);

// One segment's references. All text is already tokenised and cased as it is to be compared.
// Without any reference all statistics are 0, so that the segment does not count.
class References {
 public:
  References(Metric metric, const std::vector<std::string>& texts);

  void append_statistics(std::string_view hypothesis, std::vector<int32_t>& statistics) const;

 private:
  void append_bleu(std::string_view hypothesis, std::vector<int32_t>& statistics) const;
  void append_chrf(std::string_view hypothesis, std::vector<int32_t>& statistics) const;
  void append_cer(std::string_view hypothesis, std::vector<int32_t>& statistics) const;

  Metric metric_;
  bool is_empty_;
  NgramCounts word_ngrams_, character_ngrams_;
  std::vector<int32_t> word_counts_;  // for chrF
  std::vector<Symbols> spellings_;    // for accuracy and the error rate
};

}  // namespace jointdec::tuning
