#pragma once

#include <cstddef>

#include "base/error.h"
#include "base/limits.h"

namespace jointdec {

// Adds up what a list will take once Python has made objects of it, and refuses one too large.
class ResultSize {
 public:
  explicit ResultSize(const char* advice) : advice_(advice) {}

  // A value is a word or a feature. A record is a rule, node or edge, with all its fields.
  void add(size_t text_bytes, size_t values, size_t records) {
    bytes_ += kTextCopies * text_bytes + kValueBytes * values + kRecordBytes * records;
    if (bytes_ > limits::kResultBytes) {
      throw LimitError(concat("the result would take more memory than the limit of ",
                              limits::kResultBytes >> 30, " GiB"),
                       advice_);
    }
  }

 private:
  static constexpr size_t kTextCopies = 6, kValueBytes = 100, kRecordBytes = 1200;

  const char* advice_;
  size_t bytes_ = 0;
};

}  // namespace jointdec
