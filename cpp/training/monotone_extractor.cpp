#include "training/monotone_extractor.h"

namespace jointdec {
namespace {

constexpr uint32_t kTargetUnits = 24;

void extract(const SentencePair& pair, uint32_t max_span, const RuleSink& sink) {
  if (pair.links.empty()) return;  // or each of its letters would count as silent
  PairAlignment alignment(pair);
  TableRule rule;
  for (uint32_t begin = 0; begin < pair.source.size(); ++begin) {
    const uint32_t last = std::min<size_t>(begin + max_span, pair.source.size());
    for (Span source{begin, begin + 1}; source.end <= last; ++source.end) {
      const std::optional<Span> target =
          alignment.links_in(source) > 0 ? alignment.project(source) : Span{};
      if (!target || target->width() > kTargetUnits) continue;
      alignment.fill_source(source, {}, rule);
      alignment.fill_target({source, *target}, {}, rule);
      sink(rule);
    }
  }
}

}  // namespace

Extractor monotone_extractor(uint32_t max_span) {
  return {SourceShape::kString, [max_span](const SentencePair& pair, const RuleSink& sink) {
            extract(pair, max_span, sink);
          }};
}

}  // namespace jointdec
