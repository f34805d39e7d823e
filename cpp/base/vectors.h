// Arithmetic on the widest vector instructions that the processor has, chosen at run time.
//
// Every function here adds its terms in one fixed order, whatever the width, and the build forbids
// fused multiplication. So all processors give the same bits.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <type_traits>

namespace jointdec {

// The number of floats in a vector register.
template <size_t kCount>
using Lanes = std::integral_constant<size_t, kCount>;

namespace vectors_detail {
#ifdef __x86_64__
template <class Work>
[[gnu::target("avx512f"), gnu::flatten]] void on_avx512(Work& work) {
  work(Lanes<16>());
}
template <class Work>
[[gnu::target("avx2"), gnu::flatten]] void on_avx2(Work& work) {
  work(Lanes<8>());
}
#endif
}  // namespace vectors_detail

// Calls work(Lanes<n>()). All that it calls inline is compiled once for each kind of processor.
template <class Work>
void vectorised(Work work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return vectors_detail::on_avx512(work);
  if (__builtin_cpu_supports("avx2")) return vectors_detail::on_avx2(work);
#endif
  work(Lanes<4>());
}

inline void add_scaled(float* __restrict sum, const float* __restrict values, float factor,
                       size_t size) {
  for (size_t at = 0; at < size; ++at) sum[at] += factor * values[at];
}

// `size` must be a multiple of 16.
inline float dot(const float* a, const float* b, size_t size) {
  using Sixteen = float __attribute__((vector_size(64), aligned(4), may_alias));
  Sixteen sums = {};
  for (size_t at = 0; at < size; at += 16) {
    sums += *reinterpret_cast<const Sixteen*>(a + at) * *reinterpret_cast<const Sixteen*>(b + at);
  }
  float four[4];
  for (size_t i = 0; i < 4; ++i) four[i] = (sums[i] + sums[i + 8]) + (sums[i + 4] + sums[i + 12]);
  return (four[0] + four[2]) + (four[1] + four[3]);
}

// e to the power of x, to five digits, for x within ±80. Unlike std::exp it can be vectorised, and
// it does not depend on the C library.
inline float fast_exp(float x) {
  constexpr float kRounder = 0x1.8p23f;  // adding it leaves a whole number in the lowest bits
  const float power = x * 1.442695041f, shifted = power + kRounder;
  const float r = (power - (shifted - kRounder)) * 0.693147181f;
  const float rest = 1 + r * (1 + r * (0.5f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f)))));
  return std::bit_cast<float>(std::bit_cast<uint32_t>(rest) +
                              (std::bit_cast<uint32_t>(shifted) << 23));
}

// Turns scores into probabilities, and gives the log of the sum that it divided by.
inline double softmax(float* scores, size_t size) {
  const float most = *std::max_element(scores, scores + size);
  for (size_t at = 0; at < size; ++at) scores[at] = std::max(scores[at] - most, -60.f);
  for (size_t at = 0; at < size; ++at) scores[at] = fast_exp(scores[at]);
  const float total = std::accumulate(scores, scores + size, 0.f), factor = 1 / total;
  for (size_t at = 0; at < size; ++at) scores[at] *= factor;
  return most + std::log(double{total});
}

}  // namespace jointdec
