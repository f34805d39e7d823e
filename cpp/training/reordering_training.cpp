#include "training/reordering_training.h"

#include <cmath>
#include <map>
#include <numeric>

#include "base/hash_index.h"
#include "extraction/extractor.h"
#include "grammar/reordering_format.h"
#include "grammar/table_writer.h"

namespace jointdec {
namespace {

using namespace reordering_format;

// One pass of AdaGrad (Duchi, Hazan and Singer 2011). A second only fits the training data better.
constexpr double kRate = 0.15;

struct Weight {
  double value = 0, squared_steps = 1;
};

class Regression {
 public:
  Regression(size_t words, uint32_t max_span)
      : max_span_(max_span), by_word_(words), by_widths_(max_span, std::vector<Weight>(max_span)) {}

  // Gives the number of joins.
  uint64_t learn_from(const SentencePair& pair) {
    const PairAlignment alignment(pair);
    const uint32_t length = pair.source.size();
    projections_.assign(length * (max_span_ + 1), std::nullopt);
    auto image = [&](Span span) -> auto& {
      return projections_[span.begin * (max_span_ + 1) + span.width()];
    };
    uint64_t joins = 0;
    for (uint32_t width = 1; width <= max_span_; ++width) {
      for (Span span{0, width}; span.end <= length; ++span.begin, ++span.end) {
        if (!(image(span) = alignment.project(span))) continue;
        for (uint32_t split = span.begin + 1; split < span.end; ++split) {
          const Span left{span.begin, split}, right{split, span.end};
          if (!image(left) || !image(right)) continue;
          learn(pair.source, left, right, image(right)->begin < image(left)->begin);
          ++joins;
        }
      }
    }
    return joins;
  }

  void write(const Vocabulary& words, const std::string& path) const {
    TableNames names{words, {}, {}, {}};
    for (const char* name : kWordFeatures) names.features.add(name);
    std::map<std::vector<Symbol>, std::vector<FeatureValue>> lines;
    for (WordId word = 0; word < by_word_.size(); ++word) {
      for (uint32_t place = 0; place < kWordFeatures.size(); ++place) {
        const float value = by_word_[word][place].value;
        if (value != 0) lines[{symbol::word(word)}].push_back({place, value});
      }
    }
    const WordId widths = names.features.add(kWidthsFeature);
    auto spell = [&](uint32_t width) {
      return symbol::word(names.source.add(std::to_string(width)));
    };
    for (uint32_t left = 1; left < max_span_; ++left) {
      for (uint32_t right = 1; left + right <= max_span_; ++right) {
        const float value = bias_.value + by_widths_[left][right].value;
        lines[{spell(left), spell(right)}].push_back({widths, value});
      }
    }
    TableWriter writer(SourceShape::kString, path);
    for (const auto& [source, features] : lines) writer.add({source, {}, {}, features, {}});
    writer.finish(names);
  }

 private:
  void learn(const std::vector<WordId>& words, Span left, Span right, bool inverted) {
    Weight* const active[] = {
        &by_word_[words[left.begin]][0],          &by_word_[words[left.end - 1]][1],
        &by_word_[words[right.begin]][2],         &by_word_[words[right.end - 1]][3],
        &by_widths_[left.width()][right.width()], &bias_};
    double log_odds = 0;
    for (const Weight* weight : active) log_odds += weight->value;
    const double error = inverted - 1 / (1 + std::exp(-log_odds));
    for (Weight* weight : active) {
      weight->squared_steps += error * error;
      weight->value += kRate * error / std::sqrt(weight->squared_steps);
    }
  }

  uint32_t max_span_;
  std::vector<std::array<Weight, kWordFeatures.size()>> by_word_;
  std::vector<std::vector<Weight>> by_widths_;
  Weight bias_;
  std::vector<std::optional<Span>> projections_;  // of the current pair's spans, by start and width
};

}  // namespace

uint64_t train_reordering(const Corpus& corpus, uint32_t max_span, const std::string& path,
                          const Stop& stop) {
  // Shuffled, so that the corpus's last documents do not count most.
  std::vector<size_t> order(corpus.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [](size_t index) { return mix_bits(index); });
  Regression regression(corpus.names().source.size(), max_span);
  SentencePair pair;
  uint64_t joins = 0;
  for (size_t index : order) {
    stop.check();
    corpus.read(index, pair);
    joins += regression.learn_from(pair);
  }
  regression.write(corpus.names().source, path);
  return joins;
}

}  // namespace jointdec
