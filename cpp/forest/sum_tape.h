#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/stop.h"
#include "forest/rule.h"

namespace jointdec {

// Records how an inside pass built its sums, to find their expected features afterwards. Most sums
// never lead to the goal, so this is much cheaper than carrying feature vectors through the pass.
// The caller numbers the sums.
class SumTape {
 public:
  // A sum of 1 with no features.
  static constexpr uint32_t kOne = 0;

  // A summand: a rule, or the product of three earlier sums.
  struct Term {
    uint32_t sum;
    uint32_t factors[3];
    const Rule* rule;
    double share;  // of its sum; until the sum is finished, its own value
  };

  // All terms of a sum must be added before it is a factor.
  void add(const Term& term);
  // Ends the sums of the terms added since the last call. value_of(sum) gives a sum's value, or 0
  // if it was pruned.
  template <class ValueOf>
  void finish_sums(ValueOf value_of) {
    for (const Term& term : std::span(terms_).subspan(finished_)) {
      if (const double total = value_of(term.sum); total > 0)
        (terms_[finished_++] = term).share /= total;
    }
    terms_.resize(finished_);
  }

  // For each of `roots`, the expected value of each of `width` features. All sums are numbered
  // below `sum_count`.
  std::vector<std::vector<double>> expected_features(std::span<const uint32_t> roots,
                                                     size_t sum_count, size_t width,
                                                     const Stop& stop) const;

 private:
  std::vector<Term> terms_;
  size_t finished_ = 0;
};

}  // namespace jointdec
