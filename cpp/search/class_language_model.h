// A language model over classes of words (Brown et al. 1992).
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "search/language_model.h"

namespace jointdec {

// It scores a word as `ngrams` scores its class, times the word's share of the class. It takes
// the word ids of `words`, so that a rule needs no third spelling. Each of `lines` is blank, or a
// class, a word and the word's count; `name` is their file's, for messages.
std::shared_ptr<LanguageModel> class_language_model(std::shared_ptr<const LanguageModel> words,
                                                    std::shared_ptr<const LanguageModel> ngrams,
                                                    const std::vector<std::string>& lines,
                                                    const std::string& name);

}  // namespace jointdec
