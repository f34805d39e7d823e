#pragma once

#include <string>

namespace jointdec {

// KenLM trusts a binary's header and vocabulary, and never reads the word list at its end. This
// throws std::runtime_error if any of them is damaged or cut off. Call it only for a file that
// KenLM recognises as a binary.
void check_kenlm_binary(const std::string& path);

}  // namespace jointdec
