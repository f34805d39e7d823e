#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace jointdec {

// Calls work(index, worker) for each index below count, with worker below threads.
// After an exception no new index starts, and the exception reaches the caller.
template <class Work>
void parallel_for(size_t count, size_t threads, Work work) {
  std::atomic<size_t> next{0};
  auto drain = [&](size_t worker) {
    try {
      for (size_t index = next++; index < count; index = next++) work(index, worker);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (size_t worker = 1; worker < std::min(threads, count); ++worker) {
    others.push_back(std::async(std::launch::async, drain, worker));
  }
  drain(0);
  for (auto& other : others) other.get();
}

}  // namespace jointdec
