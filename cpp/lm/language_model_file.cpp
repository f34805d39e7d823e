// The layout is that of KenLM's lm/binary_format.cc, lm/vocab.cc and lm/search_hashed.cc.
#include "lm/language_model_file.h"

#include <algorithm>
#include <lm/binary_format.hh>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/file_image.h"
#include "grammar/bytes.h"

namespace jointdec {
namespace {

using lm::ngram::FixedWidthParameters;

constexpr size_t kSanityBytes = 88;  // the magic line and some test values
constexpr float kMostBucketsPerEntry = 1000;

void require(bool sound) {
  if (!sound) throw std::runtime_error("the file is damaged or cut off; copy or make it again");
}

class Checker {
 public:
  explicit Checker(const FileImage& file) : file_(file), bytes_(file.bytes()) {}

  std::optional<HashedLayout> check() {
    take(kSanityBytes);
    const std::string_view fixed = file_.load(take(sizeof header_));
    // Loading a bool or an enum that is out of range is undefined, so their bytes come first.
    require(load_fixed<uint8_t>(&fixed[offsetof(FixedWidthParameters, has_vocabulary)]) <= 1 &&
            load_fixed<uint32_t>(&fixed[offsetof(FixedWidthParameters, model_type)]) <=
                lm::ngram::QUANT_ARRAY_TRIE);
    header_ = load_fixed<FixedWidthParameters>(fixed.data());
    require(header_.order >= 2 && header_.order <= KENLM_MAX_ORDER);
    while (counts_.size() < header_.order) {
      counts_.push_back(next<uint64_t>());
      require(counts_.back() <= 8 * bytes_.size());
    }
    take(ALIGN8(at_) - at_);
    const bool is_trie = header_.model_type >= lm::ngram::TRIE;
    const uint64_t words = is_trie ? next<uint64_t>() + 1 : check_hash_tables();
    require(words > 0 && words <= counts_[0] + 1);
    if (header_.has_vocabulary) check_word_list(words);
    if (header_.model_type != lm::ngram::PROBING || header_.search_version != 0 ||
        vocabulary_version_ != 0) {
      return std::nullopt;
    }
    return layout_;
  }

 private:
  std::string_view take(uint64_t size) {
    require(size <= bytes_.size() - at_);
    return bytes_.substr(std::exchange(at_, at_ + size), size);
  }
  template <class T>
  T next() {
    return load_fixed<T>(file_.load(take(sizeof(T))).data());
  }

  // Gives the number of words.
  uint32_t check_hash_tables() {
    require(header_.probing_multiplier >= 1 && header_.probing_multiplier <= kMostBucketsPerEntry);
    vocabulary_version_ = next<uint32_t>();
    const uint32_t words = next<uint32_t>();
    layout_.words = take_hash_table(counts_[0], sizeof(uint32_t));
    const std::string_view ids =
        file_.load(bytes_.substr(layout_.words.offset, at_ - layout_.words.offset));
    for (size_t at = sizeof(uint64_t); at < ids.size(); at += sizeof(uint64_t) + sizeof(uint32_t)) {
      require(load_fixed<uint32_t>(&ids[at]) < words);
    }
    const size_t weights = (header_.model_type == lm::ngram::REST_PROBING ? 3 : 2) * sizeof(float);
    layout_.unigrams = at_;
    take((counts_[0] + 1) * weights);
    for (size_t order = 2; order <= counts_.size(); ++order) {
      layout_.ngrams.push_back(
          take_hash_table(counts_[order - 1], order < counts_.size() ? weights : sizeof(float)));
    }
    layout_.size = at_;
    return words;
  }

  // A look-up that misses ends only at an empty bucket, so there must be one.
  HashedLayout::Table take_hash_table(uint64_t entries, size_t value_bytes) {
    const size_t bucket_bytes = sizeof(uint64_t) + value_bytes;
    const auto spread = static_cast<uint64_t>(header_.probing_multiplier * float(entries));
    const std::string_view table = take(std::max(entries + 1, spread) * bucket_bytes);
    auto key_at = [&](size_t at) {
      return load_fixed<uint64_t>(file_.load(table.substr(at, sizeof(uint64_t))).data());
    };
    for (size_t at = 0; key_at(at) != 0;) {
      require((at += bucket_bytes) < table.size());
    }
    return {at_ - table.size(), table.size() / bucket_bytes, bucket_bytes};
  }

  // The file ends with its words. The list opens with <unk>, and a zero byte ends each word, but a
  // word may hold either. Nothing says where the list starts, so ever more of the end is read.
  void check_word_list(uint64_t words) const {
    constexpr std::string_view kFirst("<unk>\0", 6);
    const size_t most = bytes_.size() - at_;
    for (size_t size = 1 << 16;; size *= 2) {
      std::string_view end = file_.load(bytes_.substr(bytes_.size() - std::min(size, most)));
      require(end.ends_with('\0'));
      const size_t start = end.find(kFirst);
      if (start != end.npos && uint64_t(std::ranges::count(end.substr(start), '\0')) >= words)
        return;
      require(size < most);
    }
  }

  const FileImage& file_;
  const std::string_view bytes_;
  size_t at_ = 0;
  FixedWidthParameters header_;
  std::vector<uint64_t> counts_;
  uint32_t vocabulary_version_ = 0;
  HashedLayout layout_{};
};

}  // namespace

std::optional<HashedLayout> check_kenlm_binary(const std::string& path) {
  const FileImage file(path);
  return Checker(file).check();
}

}  // namespace jointdec
