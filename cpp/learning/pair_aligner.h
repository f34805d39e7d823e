// Aligns one new sentence pair, by what the guide and the learnt pairs know of its words.
#pragma once

#include <string>
#include <vector>

#include "learning/learnt_corpus.h"

namespace jointdec {

struct WordToAlign {
  std::string spelling;  // Words that are spelled alike on both sides are likely to be linked.
  std::vector<std::string> units;
};

// Gives sorted links between the words. Words that nothing is known of are linked by their places
// and by what the others leave over.
std::vector<WordLink> align_pair(const LearntCorpus& corpus, const std::vector<WordToAlign>& source,
                                 const std::vector<WordToAlign>& target);

}  // namespace jointdec
