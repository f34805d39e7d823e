#include "training/lm/arpa_writer.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <system_error>

namespace jointdec {

ArpaWriter::ArpaWriter(const std::filesystem::path& path, const LmText& text,
                       const std::vector<std::vector<Ngram>>& orders)
    : text_(text), orders_(orders), file_(path, std::ios::binary), buffer_("\\data\\\n") {
  check();
  for (size_t length = 1; length <= orders.size(); ++length) {
    buffer_ += "ngram " + std::to_string(length) + '=';
    buffer_ += std::to_string(orders[length - 1].size()) + '\n';
  }
}

void ArpaWriter::write_order(size_t length, std::span<const float> probabilities,
                             std::span<const float> backoffs, const Stop& stop) {
  constexpr size_t kBufferBytes = 1 << 18, kPrefetchDistance = 8;
  const std::vector<Ngram>& ngrams = orders_[length - 1];
  buffer_ += "\n\\" + std::to_string(length) + "-grams:\n";
  for (uint32_t index = 0; index < ngrams.size(); ++index) {
    if (index + kPrefetchDistance < ngrams.size()) {
      __builtin_prefetch(&text_.ids()[ngrams[index + kPrefetchDistance].position]);
    }
    // Rounding may lift a probability just over 1, which KenLM refuses.
    append_log10(std::min(probabilities[index], 1.0f));
    const WordId* words = length == 1 ? &index : &text_.ids()[ngrams[index].position];
    for (size_t i = 0; i < length; ++i) {
      buffer_ += i == 0 ? '\t' : ' ';
      buffer_ += text_.vocabulary()[words[i]];
    }
    if (!backoffs.empty()) {
      buffer_ += '\t';
      append_log10(backoffs[index]);
    }
    buffer_ += '\n';
    if (buffer_.size() >= kBufferBytes) {
      stop.check();
      flush();
    }
  }
}

void ArpaWriter::finish() {
  buffer_ += "\n\\end\\\n";
  flush();
  file_.close();
  check();
}

void ArpaWriter::append_log10(float value) {
  char digits[32];
  const auto logarithm = static_cast<float>(std::log10(double{value}));
  buffer_.append(digits, std::to_chars(digits, std::end(digits), logarithm).ptr);
}

void ArpaWriter::flush() {
  file_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
  check();
  buffer_.clear();
}

void ArpaWriter::check() const {
  if (!file_) throw std::system_error(errno, std::generic_category());
}

}  // namespace jointdec
