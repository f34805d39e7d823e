#pragma once

#include <optional>
#include <string>
#include <vector>

namespace jointdec {

// Where the parts of a KenLM binary of the type `probing` lie, in bytes from its start.
struct HashedLayout {
  struct Table {
    size_t offset, buckets, bucket_bytes;
  };

  Table words;
  size_t unigrams;
  std::vector<Table> ngrams;  // from the bigrams up
  size_t size;                // without the list of words at the end
};

// KenLM trusts a binary's header and vocabulary, and never reads the word list at its end. This
// throws std::runtime_error if any of them is damaged or cut off. Call it only for a file that
// KenLM recognises as a binary. It gives a layout if the type is `probing`, in today's version.
std::optional<HashedLayout> check_kenlm_binary(const std::string& path);

}  // namespace jointdec
