#pragma once

#include <sstream>
#include <stdexcept>

namespace jointdec {

// A fault in the user's input or files. The message is shown as it stands.
class Error : public std::runtime_error {
 public:
  template <class... Parts>
  explicit Error(const char* first, const Parts&... parts)
      : std::runtime_error(join(first, parts...)) {}
  template <class... Parts>
  explicit Error(const std::string& first, const Parts&... parts)
      : Error(first.c_str(), parts...) {}

 private:
  template <class... Parts>
  static std::string join(const Parts&... parts) {
    std::ostringstream message;
    (message << ... << parts);
    return message.str();
  }
};

}  // namespace jointdec
