// The sentence pairs that an aligner learns from, and what the aligners have in common.
#pragma once

#include <atomic>
#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/parallel.h"
#include "base/stop.h"
#include "grammar/table_rule.h"

namespace jointdec {

// Both sides share one vocabulary, so a name or a number has the same id on either.
class Bitext {
 public:
  void add(const std::vector<std::string>& source, const std::vector<std::string>& target) {
    for (const auto* side : {&source, &target}) {
      for (const std::string& word : *side) words_.push_back(vocabulary_.add(word));
      starts_.push_back(words_.size());
    }
  }

  size_t size() const { return starts_.size() / 2; }
  WordId vocabulary_size() const { return vocabulary_.size(); }
  std::span<const WordId> source(size_t pair) const { return side(2 * pair); }
  std::span<const WordId> target(size_t pair) const { return side(2 * pair + 1); }

 private:
  std::span<const WordId> side(size_t at) const {
    return {words_.data() + starts_[at], words_.data() + starts_[at + 1]};
  }

  Vocabulary vocabulary_;
  std::vector<WordId> words_;
  std::vector<size_t> starts_{0};
};

using Links = std::vector<WordLink>;

// Expected counts that threads add to. They are kept in fixed point, because a sum of integers
// does not depend on its order, and so the links do not depend on the number of threads.
class ExpectedCounts {
 public:
  explicit ExpectedCounts(size_t size) : counts_(size) {}

  void add(size_t id, double count) {
    if (const auto units = static_cast<uint64_t>(count * kUnit)) {
      counts_[id].fetch_add(units, std::memory_order_relaxed);
    }
  }
  double operator[](size_t id) const { return counts_[id].load(std::memory_order_relaxed) / kUnit; }
  size_t size() const { return counts_.size(); }

 private:
  static constexpr double kUnit = 1 << 20;

  std::vector<std::atomic<uint64_t>> counts_;
};

struct AlignmentJob {
  size_t threads;
  std::function<void(double)> advance;  // is told each part of the work that is done
  const Stop& stop;

  // Calls work(pair, worker) for each pair with words on both sides.
  template <class Work>
  void for_each_pair(const Bitext& bitext, Work work) const {
    constexpr size_t kPairsPerTask = 64;
    const size_t tasks = (bitext.size() + kPairsPerTask - 1) / kPairsPerTask;
    parallel_for(tasks, threads, [&](size_t task, size_t worker) {
      const size_t end = std::min(bitext.size(), (task + 1) * kPairsPerTask);
      for (size_t pair = task * kPairsPerTask; pair < end; ++pair) {
        stop.check();
        if (!bitext.source(pair).empty() && !bitext.target(pair).empty()) work(pair, worker);
      }
    });
  }
};

}  // namespace jointdec
