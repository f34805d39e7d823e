#pragma once

#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "base/stop.h"
#include "training/lm/ngram_counts.h"

namespace jointdec {

// Writes counted n-grams as an ARPA file. Throws std::system_error if writing fails.
class ArpaWriter {
 public:
  ArpaWriter(const std::filesystem::path& path, const LmText& text,
             const std::vector<std::vector<Ngram>>& orders);

  // For each length from 1 up. The values are not logarithms; the highest order has no back-offs.
  void write_order(size_t length, std::span<const float> probabilities,
                   std::span<const float> backoffs, const Stop& stop);
  void finish();

 private:
  void append_log10(float value);
  void flush();
  void check() const;

  const LmText& text_;
  const std::vector<std::vector<Ngram>>& orders_;
  std::ofstream file_;
  std::string buffer_;
};

}  // namespace jointdec
