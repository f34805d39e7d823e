#include "extraction/extractor.h"

#include <algorithm>
#include <numeric>

namespace jointdec {
namespace {

Span hull(Span a, Span b) {
  if (a.width() == 0) return b;
  if (b.width() == 0) return a;
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

}  // namespace

Extractor gapless_extractor(uint32_t max_width, decltype(Extractor::extract_at) extract_at) {
  auto extract = [max_width, extract_at](const SentencePair& pair, const RuleSink& sink) {
    PairAlignment alignment(pair);
    TableRule rule;
    for (uint32_t begin = 0; begin < pair.source.size(); ++begin) {
      const uint32_t last = std::min(size_t{begin} + max_width, pair.source.size());
      for (Span source{begin, begin + 1}; source.end <= last; ++source.end) {
        extract_at(pair, alignment, {source, {}}, rule, sink);
      }
    }
  };
  return {SourceShape::kString, {.phrase = max_width, .span = max_width}, extract, extract_at};
}

void PairAlignment::update() {
  of_source_.assign(pair_.source.size(), {});
  of_target_.assign(pair_.target.size(), {});
  first_link_.assign(pair_.source.size() + 1, 0);
  target_rank_.resize(pair_.target.size());
  for (const auto [source, target] : pair_.links) {
    of_source_[source] = hull(of_source_[source], {target, target + 1});
    of_target_[target] = hull(of_target_[target], {source, source + 1});
    ++first_link_[source + 1];
  }
  std::partial_sum(first_link_.begin(), first_link_.end(), first_link_.begin());
}

std::optional<Span> PairAlignment::project(Span span, const Reach& there, const Reach& back) {
  Span image;
  for (uint32_t at = span.begin; at < span.end; ++at) image = hull(image, there[at]);
  if (image.width() == 0) return std::nullopt;
  for (uint32_t at = image.begin; at < image.end; ++at) {
    if (hull(span, back[at]) != span) return std::nullopt;
  }
  return image;
}

PairAlignment::Widenings PairAlignment::widen(Span span, const Reach& reach) {
  const bool left = span.begin > 0 && reach[span.begin - 1].width() == 0;
  const bool right = span.end < reach.size() && reach[span.end].width() == 0;
  Widenings all{{span}, 1};
  if (left) all.spans[all.size++] = {span.begin - 1, span.end};
  if (right) all.spans[all.size++] = {span.begin, span.end + 1};
  if (left && right) all.spans[all.size++] = {span.begin - 1, span.end + 1};
  return all;
}

void PairAlignment::fill_target(const PhrasePair& whole, std::span<const PhrasePair> gaps,
                                TableRule& rule) {
  rule.target.clear();
  for (uint32_t at = whole.target.begin, rank = 0; at < whole.target.end;) {
    const auto gap = std::ranges::find(gaps, at, [](const auto& p) { return p.target.begin; });
    if (gap != gaps.end()) {
      rule.target.push_back(symbol::variable(static_cast<uint32_t>(gap - gaps.begin())));
      at = gap->target.end;
    } else {
      target_rank_[at] = rank++;
      rule.target.push_back(symbol::word(pair_.target[at++]));
    }
  }
  rule.alignment.clear();
  auto gap = gaps.begin();
  for (uint32_t at = whole.source.begin, rank = 0; at < whole.source.end;) {
    if (gap != gaps.end() && gap->source.begin == at) {
      at = (gap++)->source.end;
      continue;
    }
    for (uint32_t link = first_link_[at]; link < first_link_[at + 1]; ++link) {
      rule.alignment.push_back({rank, target_rank_[pair_.links[link].target]});
    }
    ++at, ++rank;
  }
}

void PairAlignment::fill_source(Span whole, std::span<const PhrasePair> gaps,
                                TableRule& rule) const {
  rule.source.clear();
  uint32_t at = whole.begin;
  for (const PhrasePair& gap : gaps) {
    while (at < gap.source.begin) rule.source.push_back(symbol::word(pair_.source[at++]));
    rule.source.push_back(symbol::kGap);
    at = gap.source.end;
  }
  while (at < whole.end) rule.source.push_back(symbol::word(pair_.source[at++]));
}

}  // namespace jointdec
