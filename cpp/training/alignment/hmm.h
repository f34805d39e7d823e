// One direction of the HMM alignment model (Vogel, Ney and Tillmann 1996), for one sentence pair.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace jointdec {

// Each generated word comes from one given word, or from none. Its link lies a jump away from the
// last link before it.
class Hmm {
 public:
  static constexpr int kLongestJump = 7;  // longer jumps share one weight in each direction
  using Jumps = std::array<double, 2 * kLongestJump + 1>;

  // Sizes the matrices below, which the caller then fills.
  void start(size_t given, size_t generated);
  float& emission(size_t given, size_t generated) { return emissions_[generated * given_ + given]; }
  float& null_emission(size_t generated) { return null_emissions_[generated]; }

  // IBM model 2 with a prior that favours the diagonal, which needs no jumps to start from.
  void infer_by_position(double null_share, double tension);
  // The forward-backward algorithm. It sets `jump_counts` to the expected counts of the jumps.
  void infer_by_jumps(double null_share, const Jumps& jumps, Jumps& jump_counts);

  // After either of those, the probability that the two words are linked.
  float posterior(size_t given, size_t generated) const {
    return posteriors_[generated * given_ + given];
  }

 private:
  size_t given_ = 0, generated_ = 0;
  std::vector<float> emissions_, null_emissions_, posteriors_;
  std::vector<float> forward_, backward_, scales_, transitions_, flows_, row_;
};

}  // namespace jointdec
