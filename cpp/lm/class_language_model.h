// A language model over classes of words (Brown et al. 1992).
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lm/language_model.h"

namespace jointdec {

// A word's probability is that of its class under `ngrams`, times the word's share of the class.
// The model uses the word ids of `words`, so that rules need not store a third copy of their target
// side. Each of `lines` is blank, or holds a class, a word and the word's count. `name` names their
// file in messages.
std::shared_ptr<LanguageModel> class_language_model(std::shared_ptr<const LanguageModel> words,
                                                    std::shared_ptr<const LanguageModel> ngrams,
                                                    const std::vector<std::string>& lines,
                                                    const std::string& name);

}  // namespace jointdec
