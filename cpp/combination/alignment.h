// Aligns a translation to a confusion network as TER aligns it to a reference (Snover et al.
// 2006): by insertions, deletions, substitutions and greedy shifts of blocks of words.
#pragma once

#include <span>

#include "combination/network.h"

namespace jointdec::combination {

struct Alignment {
  struct Step {
    WordId word;        // kNull skips the slot
    bool is_insertion;  // the word gets a new slot, and not the network's next
  };
  std::vector<Step> steps;  // with the words in their shifted order
  double edits;             // a shift counts as one
};

// Numbers the stems of the words: words with the same first letters get the same number. Aligning a
// word to a slot that has its stem costs less than a substitution.
std::vector<uint32_t> number_stems(const Vocabulary& vocabulary);

Alignment align(std::span<const WordId> words, std::span<const Slot> slots,
                std::span<const uint32_t> stems, const Stop& stop);

}  // namespace jointdec::combination
