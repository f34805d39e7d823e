#pragma once

#include <atomic>
#include <exception>

namespace jointdec {

struct Stopped : std::exception {};

// Lets one thread end another's work. Long loops call check() many times a second.
class Stop {
 public:
  void request() { requested_.store(true, std::memory_order_relaxed); }
  void check() const {
    if (requested_.load(std::memory_order_relaxed)) throw Stopped();
  }

 private:
  std::atomic<bool> requested_{false};
};

}  // namespace jointdec
