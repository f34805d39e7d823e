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

// Of one sentence's forest or search. Each lies just under a power of two, where a vector would
// double, and together they keep it within 2 GiB.
inline constexpr size_t kEdges = 8'000'000;
inline constexpr size_t kTails = 2 * kEdges;
inline constexpr size_t kHypotheses = 2'000'000;
inline constexpr size_t kListSteps = 4'000'000;      // derivations that a k-best list looks at
inline constexpr size_t kForcingSteps = 50'000'000;  // ways to place a gap in a translation
inline constexpr size_t kResultBytes = 1 << 30;

}  // namespace jointdec::limits
