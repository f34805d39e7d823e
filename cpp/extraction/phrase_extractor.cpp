#include "extraction/phrase_extractor.h"

namespace jointdec {
namespace {

constexpr uint32_t kSourceWords = 7, kTargetWords = 12;

void extract_at(const SentencePair&, PairAlignment& alignment, const Placement& place,
                TableRule& rule, const RuleSink& sink) {
  const std::optional<Span> tight = alignment.project(place.whole);
  if (!tight) return;
  alignment.fill_source(place.whole, {}, rule);
  for (Span target : alignment.widen_target(*tight)) {
    if (target.width() > kTargetWords) continue;
    alignment.fill_target({place.whole, target}, {}, rule);
    sink(rule);
  }
}

}  // namespace

Extractor phrase_extractor(uint32_t max_span) {
  return gapless_extractor(std::min(max_span, kSourceWords), extract_at);
}

}  // namespace jointdec
