#pragma once

#include <string>

namespace jointdec {

// KenLM trusts a binary's header and vocabulary, and never reads the words at its end. This
// throws std::runtime_error if they are damaged or cut off. KenLM must know the file as a binary.
void check_kenlm_binary(const std::string& path);

}  // namespace jointdec
