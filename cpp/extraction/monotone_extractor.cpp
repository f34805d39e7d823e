#include "extraction/monotone_extractor.h"

namespace jointdec {
namespace {

constexpr uint32_t kTargetUnits = 24;

void extract_at(const SentencePair& pair, PairAlignment& alignment, const Placement& place,
                TableRule& rule, const RuleSink& sink) {
  if (pair.links.empty()) return;  // or each of its letters would count as silent
  const std::optional<Span> target =
      alignment.links_in(place.whole) > 0 ? alignment.project(place.whole) : Span{};
  if (!target || target->width() > kTargetUnits) return;
  alignment.fill_source(place.whole, {}, rule);
  alignment.fill_target({place.whole, *target}, {}, rule);
  sink(rule);
}

}  // namespace

Extractor monotone_extractor(uint32_t max_span) { return gapless_extractor(max_span, extract_at); }

}  // namespace jointdec
