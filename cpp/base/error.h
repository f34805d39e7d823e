#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace jointdec {

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

// A fault in the user's input or files. The message is shown as it stands.
class Error : public std::runtime_error {
 public:
  template <class... Parts>
  explicit Error(const char* first, const Parts&... parts)
      : std::runtime_error(concat(first, parts...)) {}
  template <class... Parts>
  explicit Error(const std::string& first, const Parts&... parts)
      : Error(first.c_str(), parts...) {}
};

// The input or the work is past one of the stated limits. The advice is kept apart from the cause,
// because a caller may know a better remedy than the code that met the limit.
class LimitError : public Error {
 public:
  explicit LimitError(const std::string& cause, const std::string& advice = "")
      : Error(cause, advice.empty() ? "" : "; ", advice), cause(cause), advice(advice) {}

  const std::string cause, advice;
};

}  // namespace jointdec
