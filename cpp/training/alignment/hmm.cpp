#include "training/alignment/hmm.h"

#include <algorithm>
#include <cmath>

namespace jointdec {
namespace {

size_t bucket_of(ptrdiff_t jump) {
  return std::clamp<ptrdiff_t>(jump, -Hmm::kLongestJump, Hmm::kLongestJump) + Hmm::kLongestJump;
}

void add_scaled(float* __restrict sum, const float* __restrict values, float factor, size_t size) {
  for (size_t at = 0; at < size; ++at) sum[at] += factor * values[at];
}

}  // namespace

void Hmm::start(size_t given, size_t generated) {
  given_ = given, generated_ = generated;
  emissions_.resize(given * generated);
  posteriors_.resize(given * generated);
  null_emissions_.resize(generated);
}

void Hmm::infer_by_position(double null_share, double tension) {
  const float step = std::exp(-tension / given_);
  for (size_t j = 0; j < generated_; ++j) {
    float* posterior = &posteriors_[j * given_];
    const size_t centre = (2 * j + 1) * given_ / (2 * generated_);
    posterior[centre] = 1;
    for (size_t i = centre + 1; i < given_; ++i) posterior[i] = posterior[i - 1] * step;
    for (size_t i = centre; i-- > 0;) posterior[i] = posterior[i + 1] * step;
    double priors = 0, total = 0;
    for (size_t i = 0; i < given_; ++i) {
      priors += posterior[i];
      total += posterior[i] *= emission(i, j);
    }
    total += priors * null_share / (1 - null_share) * null_emissions_[j];
    for (size_t i = 0; i < given_; ++i) posterior[i] /= total;
  }
}

// A state is the place of the last link: 0 before any, and i + 1 after a link to word i. A word
// from no given word leaves the state as it is. The sentence ends with a jump past the last word.
void Hmm::infer_by_jumps(double null_share, const Jumps& jumps, Jumps& jump_counts) {
  const size_t states = given_ + 1;
  // The weight of the longest jump is shared among all the words that lie so far away.
  auto weight = [&](size_t state, size_t to) {
    const ptrdiff_t from = state, jump = static_cast<ptrdiff_t>(to) + 1 - from;
    if (std::abs(jump) < kLongestJump) return jumps[bucket_of(jump)];
    const ptrdiff_t room = jump > 0 ? static_cast<ptrdiff_t>(states) - from : from - 1;
    return jumps[bucket_of(jump)] / (room - kLongestJump + 1);
  };
  // The matrix is followed by its transpose, so that both passes add whole rows.
  transitions_.resize(2 * states * given_);
  float* const transposed = &transitions_[states * given_];
  for (size_t state = 0; state < states; ++state) {
    float* row = &transitions_[state * given_];
    double total = 0;
    for (size_t i = 0; i < given_; ++i) total += row[i] = weight(state, i);
    for (size_t i = 0; i < given_; ++i) {
      transposed[i * states + state] = row[i] *= (1 - null_share) / total;
    }
  }

  forward_.assign((generated_ + 1) * states, 0);
  forward_[0] = 1;
  scales_.resize(generated_);
  std::ranges::fill(posteriors_, 0);
  for (size_t j = 0; j < generated_; ++j) {
    const float* before = &forward_[j * states];
    float *after = &forward_[(j + 1) * states], *linked = &posteriors_[j * given_];
    for (size_t state = 0; state < states; ++state) {
      if (before[state] > 1e-7f) {
        add_scaled(linked, &transitions_[state * given_], before[state], given_);
      }
      after[state] = before[state] * null_share * null_emissions_[j];
    }
    float total = after[0];
    for (size_t i = 0; i < given_; ++i) total += after[i + 1] += linked[i] *= emission(i, j);
    scales_[j] = 1 / total;
    for (size_t state = 0; state < states; ++state) after[state] *= scales_[j];
  }

  backward_.resize(states);
  double total = 0;
  for (size_t state = 0; state < states; ++state) {
    backward_[state] = weight(state, given_);
    total += backward_[state] * forward_[generated_ * states + state];
  }
  for (float& value : backward_) value /= total;
  flows_.assign(states * given_, 0);
  row_.resize(given_);
  for (size_t j = generated_; j-- > 0;) {
    for (size_t i = 0; i < given_; ++i) {
      posteriors_[j * given_ + i] *= scales_[j] * backward_[i + 1];
      row_[i] = emission(i, j) * scales_[j] * backward_[i + 1];
    }
    for (size_t state = 0; state < states; ++state) {
      const float before = forward_[j * states + state];
      if (before > 1e-7f) add_scaled(&flows_[state * given_], row_.data(), before, given_);
      backward_[state] *= null_share * null_emissions_[j] * scales_[j];
    }
    for (size_t i = 0; i < given_; ++i) {
      if (posterior(i, j) > 1e-7f) {
        add_scaled(backward_.data(), &transposed[i * states], row_[i], states);
      }
    }
    // A state that the forward pass left out has no bound on its backward value.
    for (size_t state = 0; state < states; ++state) {
      if (forward_[j * states + state] <= 1e-7f) backward_[state] = 0;
    }
  }

  jump_counts.fill(0);
  for (size_t state = 0; state < states; ++state) {
    for (size_t i = 0; i < given_; ++i) {
      const size_t at = state * given_ + i;
      jump_counts[bucket_of(static_cast<ptrdiff_t>(i + 1 - state))] +=
          flows_[at] * transitions_[at];
    }
  }
}

}  // namespace jointdec
