#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace jointdec {

using WordId = uint32_t;

// Numbers strings from 0, in the order in which they first come.
class Vocabulary {
 public:
  static constexpr WordId kAbsent = UINT32_MAX;

  WordId add(std::string_view word);
  WordId find(std::string_view word) const { return slots_[slot_of(word)]; }
  // The view lasts until the next add().
  std::string_view operator[](WordId id) const {
    return std::string_view(text_).substr(starts_[id], starts_[id + 1] - starts_[id]);
  }
  WordId size() const { return static_cast<WordId>(starts_.size() - 1); }

 private:
  size_t slot_of(std::string_view word) const;

  std::string text_;
  std::vector<size_t> starts_{0};
  std::vector<WordId> slots_ = std::vector<WordId>(8, kAbsent);  // open addressing
};

}  // namespace jointdec
