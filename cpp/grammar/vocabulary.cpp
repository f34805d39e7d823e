#include "grammar/vocabulary.h"

#include <functional>

namespace jointdec {

size_t Vocabulary::slot_of(std::string_view word) const {
  const size_t mask = slots_.size() - 1;
  size_t slot = std::hash<std::string_view>()(word) & mask;
  while (slots_[slot] != kAbsent && (*this)[slots_[slot]] != word) slot = (slot + 1) & mask;
  return slot;
}

WordId Vocabulary::add(std::string_view word) {
  const size_t slot = slot_of(word);
  if (slots_[slot] != kAbsent) return slots_[slot];
  const WordId id = slots_[slot] = size();
  text_.append(word);
  starts_.push_back(text_.size());
  if (2 * size_t{size()} > slots_.size()) {
    slots_.assign(4 * slots_.size(), kAbsent);
    for (WordId old = 0; old < size(); ++old) slots_[slot_of((*this)[old])] = old;
  }
  return id;
}

}  // namespace jointdec
