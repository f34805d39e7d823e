#include "training/phrase_extractor.h"

namespace jointdec {
namespace {

constexpr uint32_t kSourceWords = 7, kTargetWords = 12;

void extract(const SentencePair& pair, uint32_t source_words, const RuleSink& sink) {
  PairAlignment alignment(pair);
  TableRule rule;
  for (uint32_t begin = 0; begin < pair.source.size(); ++begin) {
    const uint32_t last = std::min<size_t>(begin + source_words, pair.source.size());
    for (Span source{begin, begin + 1}; source.end <= last; ++source.end) {
      const std::optional<Span> tight = alignment.project(source);
      if (!tight) continue;
      alignment.fill_source(source, {}, rule);
      for (Span target : alignment.widen_target(*tight)) {
        if (target.width() > kTargetWords) continue;
        alignment.fill_target({source, target}, {}, rule);
        sink(rule);
      }
    }
  }
}

}  // namespace

Extractor phrase_extractor(uint32_t max_span) {
  return {SourceShape::kString, [max_span](const SentencePair& pair, const RuleSink& sink) {
            extract(pair, std::min(max_span, kSourceWords), sink);
          }};
}

}  // namespace jointdec
