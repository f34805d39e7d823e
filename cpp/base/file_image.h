#pragma once

#include <sys/stat.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace jointdec {

// A file's bytes at fixed addresses, of which only the parts in use are read.
//
// A memory map would do this, but when `cp` writes over a mapped file, the program sees the new
// bytes or dies of SIGBUS. So each part is copied into private memory when `load` asks for it.
// Only a write-protected file is mapped, which lets processes share it.
class FileImage {
 public:
  explicit FileImage(const std::string& path);
  ~FileImage();
  FileImage(const FileImage&) = delete;
  FileImage& operator=(const FileImage&) = delete;

  // The whole file. A part may read as zeros until it is loaded.
  std::string_view bytes() const { return bytes_; }
  bool is_mapped() const { return (status_.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0; }

  // Reads `part`, a piece of bytes(), from the file, and returns it.
  std::string_view load(std::string_view part) const;
  // Loads `part` only if `is_right` accepts the file's bytes, so threads may load one part at once.
  // Throws Error if it does not accept them and the file has been written to since it was opened.
  bool load_if(std::string_view part, const std::function<bool(std::string_view)>& is_right) const;

 private:
  void read(std::string_view part, char* to) const;
  [[noreturn]] void fail_to_read() const;
  [[noreturn]] void fail_as_changed() const;

  std::string path_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
  struct stat status_;
  std::string_view bytes_;
};

}  // namespace jointdec
