#include "base/file_image.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.h"

namespace jointdec {

FileImage::FileImage(const std::string& path)
    : path_(path), file_(std::fopen(path.c_str(), "rbe"), std::fclose) {
  if (!file_ || fstat(fileno(file_.get()), &status_) != 0) fail_to_read();
  const size_t size = status_.st_size;
  if (size == 0) return;
  void* start = is_mapped() ? mmap(nullptr, size, PROT_READ, MAP_SHARED, fileno(file_.get()), 0)
                            : mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) fail_to_read();
#ifdef MADV_NOHUGEPAGE
  if (!is_mapped()) madvise(start, size, MADV_NOHUGEPAGE);  // or each small part would take 2 MB
#endif
  bytes_ = {static_cast<const char*>(start), size};
}

FileImage::~FileImage() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

std::string_view FileImage::load(std::string_view part) const {
  if (!is_mapped()) read(part, const_cast<char*>(part.data()));
  return part;
}

bool FileImage::load_if(std::string_view part,
                        const std::function<bool(std::string_view)>& is_right) const {
  if (is_mapped()) return is_right(part);
  std::string copy(part.size(), '\0');
  read(part, copy.data());
  if (is_right(copy)) {
    copy.copy(const_cast<char*>(part.data()), copy.size());
    return true;
  }
  struct stat now;
  if (fstat(fileno(file_.get()), &now) != 0) fail_to_read();
  if (now.st_mtim.tv_sec != status_.st_mtim.tv_sec ||
      now.st_mtim.tv_nsec != status_.st_mtim.tv_nsec) {
    fail_as_changed();
  }
  return false;
}

void FileImage::read(std::string_view part, char* to) const {
  const size_t offset = part.data() - bytes_.data();
  for (size_t done = 0; done < part.size();) {
    const ssize_t count = pread(fileno(file_.get()), to + done, part.size() - done, offset + done);
    if (count == 0) fail_as_changed();
    if (count < 0 && errno != EINTR) fail_to_read();
    if (count > 0) done += count;
  }
}

void FileImage::fail_to_read() const {
  throw Error("cannot read ", path_, ": ", std::strerror(errno));
}

void FileImage::fail_as_changed() const {
  throw Error(path_, ": the file was written to while it was in use; open the system again");
}

}  // namespace jointdec
