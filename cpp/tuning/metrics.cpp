#include "tuning/metrics.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/tokens.h"

namespace jointdec::tuning {
namespace {

using Statistics = std::span<const double>;

constexpr size_t kBleuOrder = 4, kBleuCount = 2 + 2 * kBleuOrder;
constexpr size_t kChrfOrder = 6, kChrfCount = 3 * kChrfOrder + 4;
constexpr double kChrfBetaSquared = 4;

// chrF weighs recall more than precision, so left alone it would tune for output of up to twice
// the right length. Past this ratio, each further per cent costs two per cent of the score, which
// is more than chrF can gain from it.
constexpr double kLongestRatio = 1.05, kLengthCost = 2;
// References with more characters to a word than this do not put spaces between their words.
constexpr double kLongestWords = 15;

// The references of new text differ in length by a few per cent, and too long an output loses far
// more BLEU than too short a one. This is the scale of a logistic spread with a deviation of 3%.
constexpr double kBrevityRounding = 0.017;
constexpr double kLengthRounding = 0.005;

// max(0, value), with its corner rounded over a width of about `rounding`.
double ramp(double value, double rounding) {
  const double sharp = std::max(value, 0.0);
  return rounding ? sharp + rounding * std::log1p(std::exp(-std::abs(value) / rounding)) : sharp;
}

double bleu(Statistics statistics, double rounding = 0) {
  double length = statistics[0], reference_length = statistics[1];
  auto matches = statistics.subspan(2), totals = statistics.subspan(2 + kBleuOrder);
  if (matches[0] <= 0 || totals[kBleuOrder - 1] <= 0) return 0;
  double product = 1, smoothed = 1;
  for (size_t n = 0; n < kBleuOrder; ++n) {
    product *= (matches[n] > 0 ? matches[n] : smoothed /= 2) / totals[n];
  }
  double brevity = std::exp(-ramp(reference_length / length - 1, rounding));
  return 100 * brevity * std::sqrt(std::sqrt(product));
}

double chrf(Statistics statistics) {
  double precision = 0, recall = 0, orders = 0;
  for (size_t n = 0; n < kChrfOrder; ++n) {
    auto counts = statistics.subspan(3 * n);
    if (counts[0] <= 0 || counts[1] <= 0) continue;
    precision += counts[2] / counts[0];
    recall += counts[2] / counts[1];
    ++orders;
  }
  if (precision <= 0) return 0;
  precision /= orders;
  recall /= orders;
  return 100 *
         ((1 + kChrfBetaSquared) * precision * recall / (kChrfBetaSquared * precision + recall));
}

double chrf_of_usable_length(Statistics statistics, double rounding) {
  auto lengths = statistics.subspan(3 * kChrfOrder);
  if (lengths[1] <= 0) return 0;
  double ratio = lengths[0] / lengths[1];
  if (lengths[1] <= kLongestWords * lengths[3]) ratio = std::max(ratio, lengths[2] / lengths[3]);
  return chrf(statistics) * std::exp(-kLengthCost * ramp(ratio - kLongestRatio, rounding));
}

double percentage(Statistics statistics) {
  return 100 * std::max(statistics[0], 0.0) / std::max(statistics[1], 1.0);
}

double maximised(Metric metric, Statistics statistics, bool smooth) {
  switch (metric) {
    case Metric::kBleu:
      return bleu(statistics, smooth ? kBrevityRounding : 0);
    case Metric::kChrf:
      return chrf_of_usable_length(statistics, smooth ? kLengthRounding : 0);
    case Metric::kBleuChrf:
      return (maximised(Metric::kBleu, statistics, smooth) +
              maximised(Metric::kChrf, statistics.subspan(kBleuCount), smooth)) /
             2;
    case Metric::kCer:
      // This is close to 100 minus the rate, but stays positive when the rate passes 100.
      return 100 * std::exp(-percentage(statistics) / 100);
    default:
      return percentage(statistics);
  }
}

Symbols words_of(std::string_view text) {
  std::vector<std::string_view> words;
  words.reserve(text.size() / 2 + 1);
  split_words(text, words);
  Symbols symbols(words.size());
  std::ranges::transform(words, symbols.begin(), std::hash<std::string_view>());
  return symbols;
}

// Each symbol holds the UTF-8 bytes of one character.
Symbols characters_of(std::string_view text, bool with_spaces) {
  Symbols symbols;
  symbols.reserve(text.size());
  for (unsigned char byte : text) {
    if ((byte & 0xC0) == 0x80 && !symbols.empty()) {
      symbols.back() = symbols.back() << 8 | byte;
    } else if (with_spaces || !is_blank(byte)) {
      symbols.push_back(byte);
    }
  }
  return symbols;
}

int32_t word_count(std::string_view text) {
  return text.empty() ? 0 : std::ranges::count(text, ' ') + 1;
}

int32_t ngram_count(size_t length, size_t n) { return length > n ? length - n : 0; }

// Both give the whole of a text that has only one line.
std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }
std::string_view last_line(std::string_view text) { return text.substr(text.find('\n') + 1); }

bool has_bleu(Metric metric) { return metric == Metric::kBleu || metric == Metric::kBleuChrf; }
bool has_chrf(Metric metric) { return metric == Metric::kChrf || metric == Metric::kBleuChrf; }

}  // namespace

size_t statistic_count(Metric metric) {
  if (metric == Metric::kAccuracy || metric == Metric::kCer) return 2;
  return has_bleu(metric) * kBleuCount + has_chrf(metric) * kChrfCount;
}

double reported_score(Metric metric, Statistics statistics) {
  switch (metric) {
    case Metric::kBleu:
      return bleu(statistics);
    case Metric::kChrf:
      return chrf(statistics);
    case Metric::kBleuChrf:
      return (bleu(statistics) + chrf(statistics.subspan(kBleuCount))) / 2;
    default:
      return percentage(statistics);
  }
}

double metric_score(Metric metric, Statistics statistics) {
  return maximised(metric, statistics, false);
}

double smooth_score(Metric metric, Statistics statistics) {
  return maximised(metric, statistics, true);
}

References::References(Metric metric, const std::vector<std::string>& texts)
    : metric_(metric), is_empty_(texts.empty()) {
  std::vector<Symbols> words, characters;
  for (std::string_view text : texts) {
    if (has_bleu(metric)) words.push_back(words_of(first_line(text)));
    if (has_chrf(metric)) {
      characters.push_back(characters_of(last_line(text), false));
      word_counts_.push_back(word_count(last_line(text)));
    }
    if (!has_bleu(metric) && !has_chrf(metric)) spellings_.push_back(characters_of(text, true));
  }
  if (has_bleu(metric)) word_ngrams_ = NgramCounts(words, kBleuOrder, true);
  if (has_chrf(metric)) character_ngrams_ = NgramCounts(characters, kChrfOrder, false);
}

void References::append_statistics(std::string_view hypothesis,
                                   std::vector<int32_t>& statistics) const {
  if (is_empty_) return statistics.resize(statistics.size() + statistic_count(metric_));
  if (has_bleu(metric_)) append_bleu(first_line(hypothesis), statistics);
  if (has_chrf(metric_)) append_chrf(last_line(hypothesis), statistics);
  if (metric_ == Metric::kCer) append_cer(hypothesis, statistics);
  if (metric_ == Metric::kAccuracy) {
    statistics.push_back(std::ranges::count(spellings_, characters_of(hypothesis, true)) > 0);
    statistics.push_back(1);
  }
}

void References::append_bleu(std::string_view hypothesis, std::vector<int32_t>& statistics) const {
  const Symbols words = words_of(hypothesis);
  const auto matches = word_ngrams_.count_matches(words);
  const int32_t length = words.size();
  statistics.push_back(length);
  statistics.push_back(std::ranges::min(word_ngrams_.lengths(), {}, [&](int32_t other) {
    return std::pair(std::abs(other - length), other);
  }));
  statistics.insert(statistics.end(), matches.begin(), matches.end());
  for (size_t n = 0; n < kBleuOrder; ++n) statistics.push_back(ngram_count(length, n));
}

// The reference with the highest chrF counts.
void References::append_chrf(std::string_view hypothesis, std::vector<int32_t>& statistics) const {
  const Symbols characters = characters_of(hypothesis, false);
  const auto matches = character_ngrams_.count_matches(characters);
  const auto& lengths = character_ngrams_.lengths();
  std::array<double, 3 * kChrfOrder> best{}, counts{};
  size_t best_row = 0;
  for (size_t row = 0; row < lengths.size(); ++row) {
    for (size_t n = 0; n < kChrfOrder; ++n) {
      counts[3 * n + 1] = ngram_count(lengths[row], n);
      counts[3 * n] = counts[3 * n + 1] > 0 ? ngram_count(characters.size(), n) : 0;
      counts[3 * n + 2] = matches[row * kChrfOrder + n];
    }
    if (row == 0 || chrf(counts) > chrf(best)) {
      best = counts;
      best_row = row;
    }
  }
  statistics.insert(statistics.end(), best.begin(), best.end());
  statistics.insert(statistics.end(), {static_cast<int32_t>(characters.size()), lengths[best_row],
                                       word_count(hypothesis), word_counts_[best_row]});
}

void References::append_cer(std::string_view hypothesis, std::vector<int32_t>& statistics) const {
  const Symbols characters = characters_of(hypothesis, true);
  int32_t edits = INT32_MAX, length = 0;
  for (const Symbols& reference : spellings_) {
    if (int32_t distance = edit_distance(reference, characters); distance < edits) {
      edits = distance;
      length = reference.size();
    }
  }
  statistics.insert(statistics.end(), {edits, length});
}

}  // namespace jointdec::tuning
