#include "lm/hashed_ngrams.h"

#include <algorithm>
#include <stdexcept>
#include <util/file.hh>
#include <util/murmur_hash.hh>

namespace jointdec {
namespace {

const char* read_into(util::scoped_memory& memory, const std::string& path, size_t size) {
  const util::scoped_fd file(util::OpenReadOrThrow(path.c_str()));
  util::MapRead(util::READ, file.get(), 0, size, memory);
  return memory.begin();
}

}  // namespace

TaggedTable::TaggedTable(const char* file, const HashedLayout::Table& table)
    : start_(file + table.offset),
      buckets_(table.buckets),
      bucket_bytes_(table.bucket_bytes),
      tags_(buckets_ + kWindow) {
  for (size_t at = 0; at < buckets_; ++at) {
    const auto key = load_fixed<uint64_t>(start_ + at * bucket_bytes_);
    tags_[at] = tag_of(key) * (key != 0);
  }
  for (size_t at = buckets_; at < tags_.size(); ++at) tags_[at] = tags_[at - buckets_];
  if (std::ranges::find(tags_, 0) == tags_.end()) {
    throw std::runtime_error("the file was written to while it was read");
  }
}

HashedNgrams::HashedNgrams(const std::string& path, const HashedLayout& layout)
    : order_(layout.ngrams.size() + 1),
      unigrams_(read_into(memory_, path, layout.size) + layout.unigrams),
      words_(memory_.begin(), layout.words) {
  for (const HashedLayout::Table& table : layout.ngrams) {
    tables_.emplace_back(memory_.begin(), table);
  }
  begin_sentence_.length = 1;
  begin_sentence_.words[0] = index("<s>");
  begin_sentence_.backoff[0] = unigram(begin_sentence_.words[0]).backoff;
}

WordId HashedNgrams::index(std::string_view word) const {
  const char* id = words_.find(util::MurmurHash64A(word.data(), word.size(), 0));
  return id ? load_fixed<uint32_t>(id) : LanguageModel::kUnknown;
}

}  // namespace jointdec
