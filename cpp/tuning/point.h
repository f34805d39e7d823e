// The scores of a pool's candidates under one weight vector. No result depends on the number of
// threads.
#pragma once

#include "tuning/envelope.h"
#include "tuning/pool.h"

namespace jointdec::tuning {

// The metric along a line: scores[i] holds from steps[i] to steps[i + 1].
struct Profile {
  std::vector<double> steps;
  std::vector<double> scores;
};

// The pool must outlive the point, and not grow meanwhile.
class Point {
 public:
  Point(const Pool& pool, std::span<const double> weights, size_t threads);

  const Pool& pool() const { return pool_; }
  void move_to(std::span<const double> weights);

  // For each segment, the translation with the highest score.
  std::vector<uint32_t> winners() const;
  // The metric of the winners.
  double score() const;
  // The metric at weights + step * direction, exactly, for all steps in [low, high].
  Profile profile(std::span<const double> direction, double low, double high) const;

  // The summed statistics, if each segment's translation is drawn with a probability in
  // proportion to exp(sharpness * score) (Smith and Eisner 2006).
  std::vector<double> expect(double sharpness);
  // The gradient of the dot product of `gains` and expect(sharpness), which must have been called
  // last. It has an entry for each weight, and then one for the sharpness.
  std::vector<double> gradient(std::span<const double> gains, double sharpness) const;

 private:
  struct CandidateProbability {
    uint32_t candidate;
    float probability;
  };
  struct View {
    std::vector<double> terms;                        // their scores
    std::vector<double> sums;                         // of candidates, if some have several terms
    std::vector<CandidateProbability> probabilities;  // of each likely translation's best candidate
    uint32_t winner;                                  // a candidate
    const std::vector<double>& candidates() const { return sums.empty() ? terms : sums; }
  };
  struct Scratch;

  void envelope(size_t index, std::span<const double> direction, double low, double high,
                Scratch& scratch, std::vector<Piece>& pieces) const;

  const Pool& pool_;
  size_t threads_;
  std::vector<View> views_;
};

}  // namespace jointdec::tuning
