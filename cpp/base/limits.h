#pragma once

#include <cstddef>

// Input past one of these is refused. docs/limits.md states them for users.
namespace jointdec::limits {

inline constexpr size_t kSentenceWords = 1000;
inline constexpr size_t kTranslationWords = 4000;  // of one that is forced
inline constexpr size_t kTreeDepth = 1000;
inline constexpr size_t kTreeNodes = 20000;
inline constexpr size_t kRuleSymbols = 1000;  // on each side
inline constexpr size_t kNbest = 100000;
inline constexpr size_t kEdges = 10'000'000;      // of one sentence's forest or search
inline constexpr size_t kHypotheses = 3'000'000;  // that one sentence's search holds at once

}  // namespace jointdec::limits
