#include "training/lm/kneser_ney.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "base/error.h"
#include "training/lm/arpa_writer.h"

namespace jointdec {
namespace {

// What is taken from a count of 0, 1, 2, and 3 or more.
using Discounts = std::array<double, 4>;
constexpr Discounts kFixedDiscounts{0, 0.5, 1, 1.5};

std::optional<Discounts> estimate_discounts(const std::vector<Ngram>& ngrams) {
  std::array<double, 5> having{};  // how many n-grams have each count
  for (const Ngram& ngram : ngrams) {
    if (ngram.count < having.size()) ++having[ngram.count];
  }
  if (std::find(having.begin() + 1, having.end(), 0) != having.end()) return std::nullopt;
  const double y = having[1] / (having[1] + 2 * having[2]);
  Discounts discounts{};
  for (int count = 1; count <= 3; ++count) {
    discounts[count] = count - (count + 1) * y * having[count + 1] / having[count];
    if (discounts[count] <= 0) return std::nullopt;
  }
  return discounts;
}

struct Interpolated {
  std::vector<float> probabilities;  // of each n-gram
  std::vector<float> backoffs;       // of each n-gram one shorter; 1 if nothing follows it
};

Interpolated interpolate(const std::vector<Ngram>& ngrams, const Discounts& discounts,
                         const std::vector<float>& shorter, const Stop& stop) {
  auto discount = [&](const Ngram& ngram) { return discounts[std::min(ngram.count, 3u)]; };
  Interpolated result{{}, std::vector<float>(shorter.size(), 1)};
  result.probabilities.reserve(ngrams.size());
  for (auto begin = ngrams.begin(), end = begin; begin != ngrams.end(); begin = end) {
    stop.check();
    double total = 0, freed = 0;
    for (; end != ngrams.end() && end->context == begin->context; ++end) {
      total += end->count;
      freed += discount(*end);
    }
    result.backoffs[begin->context] = static_cast<float>(freed / total);
    for (const Ngram& ngram : std::span(begin, end)) {
      const double mass = ngram.count - discount(ngram) + freed * shorter[ngram.suffix];
      result.probabilities.push_back(static_cast<float>(mass / total));
    }
  }
  return result;
}

}  // namespace

std::vector<LmOrderSummary> estimate_kneser_ney(const LmText& text, size_t order,
                                                const std::filesystem::path& arpa,
                                                const Stop& stop) {
  if (text.ids().empty()) throw Error("the language model's text has no words");
  const std::vector<std::vector<Ngram>> orders = count_ngrams(text, order, stop);
  ArpaWriter writer(arpa, text, orders);
  std::vector<LmOrderSummary> summary;
  // The empty n-gram stands for the uniform distribution over all words but <s>.
  std::vector<float> shorter{1 / static_cast<float>(text.vocabulary().size() - 1)};
  for (size_t length = 1; length <= orders.size(); ++length) {
    const std::vector<Ngram>& ngrams = orders[length - 1];
    const std::optional<Discounts> discounts = estimate_discounts(ngrams);
    summary.push_back({ngrams.size(), !discounts});
    Interpolated result = interpolate(ngrams, discounts.value_or(kFixedDiscounts), shorter, stop);
    if (length == 1) {
      result.probabilities[LmText::kBegin] = 1;
    } else {
      writer.write_order(length - 1, shorter, result.backoffs, stop);
    }
    shorter = std::move(result.probabilities);
  }
  writer.write_order(orders.size(), shorter, {}, stop);
  writer.finish();
  return summary;
}

}  // namespace jointdec
