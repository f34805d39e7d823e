#include "extraction/hiero_extractor.h"

#include <algorithm>

namespace jointdec {
namespace {

constexpr uint32_t kMostGaps = 2;

// In order of their source spans.
std::vector<PhrasePair> initial_phrases(const PairAlignment& alignment, uint32_t length,
                                        uint32_t max_span) {
  auto is_aligned = [&](uint32_t word) { return alignment.links_in({word, word + 1}) > 0; };
  std::vector<PhrasePair> phrases;
  for (uint32_t begin = 0; begin < length; ++begin) {
    if (!is_aligned(begin)) continue;
    for (uint32_t end = begin + 1; end <= length && end - begin <= max_span; ++end) {
      if (!is_aligned(end - 1)) continue;
      if (auto target = alignment.project({begin, end})) phrases.push_back({{begin, end}, *target});
    }
  }
  return phrases;
}

void offer_rule(const PhrasePair& whole, std::span<const PhrasePair> gaps,
                const HieroLimits& limits, PairAlignment& alignment, TableRule& rule,
                const RuleSink& sink) {
  uint32_t source = whole.source.width(), target = whole.target.width();
  uint32_t links = alignment.links_in(whole.source);
  for (const PhrasePair& gap : gaps) {
    source -= gap.source.width() - 1;
    target -= gap.target.width() - 1;
    links -= alignment.links_in(gap.source);
  }
  if (source > (gaps.empty() ? limits.phrase_words : limits.source_symbols) ||
      target > limits.target_symbols || links == 0)
    return;
  alignment.fill_source(whole.source, gaps, rule);
  alignment.fill_target(whole, gaps, rule);
  sink(rule);
}

void extract(const SentencePair& pair, const HieroLimits& limits, const RuleSink& sink) {
  PairAlignment alignment(pair);
  TableRule rule;
  auto offer = [&](const PhrasePair& whole, std::initializer_list<PhrasePair> gaps) {
    offer_rule(whole, gaps, limits, alignment, rule, sink);
  };

  const auto phrases =
      initial_phrases(alignment, static_cast<uint32_t>(pair.source.size()), limits.max_span);
  auto first_from = [&](uint32_t word) {
    return std::ranges::lower_bound(phrases, word, {}, [](auto& p) { return p.source.begin; });
  };
  for (const PhrasePair& whole : phrases) {
    for (Span source : alignment.widen_source(whole.source)) {
      if (source.width() > limits.max_span) continue;
      for (Span target : alignment.widen_target(whole.target)) offer({source, target}, {});
    }
    const auto last = first_from(whole.source.end);
    for (auto first = first_from(whole.source.begin); first < last; ++first) {
      if (first->source.begin - whole.source.begin >= limits.source_symbols) break;
      if (first->source.end > whole.source.end) continue;
      offer(whole, {*first});
      for (auto second = first_from(first->source.end + 1); second < last; ++second) {
        if (second->source.begin - first->source.end >= limits.source_symbols) break;
        if (second->source.end <= whole.source.end) offer(whole, {*first, *second});
      }
    }
  }
}

void extract_at(const Placement& place, const HieroLimits& limits, PairAlignment& alignment,
                TableRule& rule, const RuleSink& sink) {
  auto is_aligned = [&](uint32_t word) { return alignment.links_in({word, word + 1}) > 0; };
  const std::optional<Span> target = alignment.project(place.whole);
  if (!target) return;
  Span tight = place.whole;
  if (place.tails.empty()) {
    tight.begin += !is_aligned(tight.begin);
    tight.end -= !is_aligned(tight.end - 1);
  }
  if (!is_aligned(tight.begin) || !is_aligned(tight.end - 1)) return;
  if (place.tails.empty()) {
    for (Span wider : alignment.widen_target(*target)) {
      offer_rule({place.whole, wider}, {}, limits, alignment, rule, sink);
    }
    return;
  }
  std::array<PhrasePair, kMostGaps> gaps;
  for (size_t at = 0; at < place.tails.size(); ++at) {
    const Span gap = place.tails[at];
    const std::optional<Span> image = alignment.project(gap);
    if (!image || !is_aligned(gap.begin) || !is_aligned(gap.end - 1)) return;
    gaps[at] = {gap, *image};
  }
  offer_rule({place.whole, *target}, {gaps.data(), place.tails.size()}, limits, alignment, rule,
             sink);
}

}  // namespace

Extractor hiero_extractor(const HieroLimits& limits) {
  return {SourceShape::kString,
          {.symbols = limits.source_symbols,
           .phrase = limits.phrase_words,
           .gaps = kMostGaps,
           .span = limits.max_span},
          [limits](const SentencePair& pair, const RuleSink& sink) { extract(pair, limits, sink); },
          [limits](const SentencePair&, PairAlignment& alignment, const Placement& place,
                   TableRule& rule,
                   const RuleSink& sink) { extract_at(place, limits, alignment, rule, sink); },
          [limits](const SentencePair& pair, const PairAlignment& alignment) {
            std::vector<Span> spans;
            for (const PhrasePair& each :
                 initial_phrases(alignment, pair.source.size(), limits.max_span)) {
              spans.push_back(each.source);
            }
            return spans;
          }};
}

}  // namespace jointdec
