// Sorts words into classes by the exchange algorithm (Martin, Liermann and Ney 1998): each word
// in turn moves to the class under which a bigram model of classes finds the text most probable.
#pragma once

#include <cstdint>
#include <vector>

#include "base/stop.h"
#include "training/lm/ngram_counts.h"

namespace jointdec {

struct ClassMember {
  WordId word;
  uint32_t word_class, count;
};

// All words of the text, commonest first, in at most `class_count` classes.
std::vector<ClassMember> find_word_classes(const LmText& text, uint32_t class_count,
                                           const Stop& stop);

}  // namespace jointdec
