#include "grammar/packed_file.h"

#include <cerrno>

#include "base/error.h"
#include "base/file_image.h"
#include "grammar/table_format.h"

namespace jointdec {
namespace {

using namespace table_format;

constexpr size_t kHeaderBytes = kMagic.size() + sizeof(uint32_t) + sizeof(SourceShape);
constexpr size_t kFlushBytes = 1 << 20;

[[noreturn]] void fail_to_write(const std::string& path) {
  throw Error("cannot write ", path, ": ", std::strerror(errno),
              errno == ENOSPC ? "; make room on that disk, and run again" : "");
}

}  // namespace

PackedFile PackedFile::open(const std::string& path) {
  const auto file = std::make_shared<FileImage>(path);
  return {file, file.get(), file->bytes(), path};
}

PackedFile PackedFile::from_bytes(std::string bytes, std::string name) {
  const auto kept = std::make_shared<std::string>(std::move(bytes));
  return {kept, nullptr, *kept, std::move(name)};
}

PackedFile::PackedFile(std::shared_ptr<const void> storage, const FileImage* file,
                       std::string_view bytes, std::string name)
    : storage_(std::move(storage)), file_(file), bytes_(bytes), name_(std::move(name)) {
  ByteReader header(load(bytes_.substr(0, kHeaderBytes)), name_);
  header.require(header.take(kMagic.size()) == kMagic);
  version_ = header.fixed<uint32_t>();
  if (version_ > kIndexVersion) {
    throw Error(name_, ": the table has format ", version_, ", and this jointdec reads up to ",
                kIndexVersion, "; upgrade jointdec");
  }
  shape_ = header.fixed<SourceShape>();
  header.require(version_ >= kTableVersion && shape_ <= SourceShape::kTree &&
                 bytes_.size() >= kHeaderBytes + kFooterBytes);

  ByteReader footer(load(bytes_.substr(bytes_.size() - kFooterBytes)), name_);
  footer.require(bytes_.ends_with(kMagic));
  rule_count_ = footer.fixed<uint64_t>();
  root_ = footer.fixed<uint64_t>();
  read_names_and_checksums(footer.fixed<uint64_t>());
}

std::string_view PackedFile::load(std::string_view part) const {
  return file_ ? file_->load(part) : part;
}

void PackedFile::read_names_and_checksums(uint64_t offset) {
  const std::string_view footer = bytes_.substr(bytes_.size() - kFooterBytes);
  ByteReader in({bytes_.data(), footer.data()}, name_);
  const char* start = bytes_.data() + in.take(offset).size();
  load(in.rest());
  for (Vocabulary* list : {&names_.source, &names_.target, &names_.labels, &names_.features}) {
    const uint32_t count = in.below(in.rest().size() + 1);
    for (uint32_t id = 0; id < count; ++id) {
      const std::string_view word = in.string();
      in.require(!word.empty() && is_utf8(word) && list->add(word) == id);
    }
  }
  body_ = {bytes_.data(), in.rest().data()};
  if (in.rest().empty()) {  // without checksums, no block would be loaded later
    load(body_);
    return;
  }
  checker_ = BlockChecker(body_, in.take(BlockChecker::size_for(body_.size())).data(), file_);
  std::string of_footer;
  put_checksums(of_footer, footer);
  in.require(in.rest() == of_footer && checker_.is_sound(body_.data(), body_.data() + 1) &&
             checker_.is_sound(start, body_.data() + body_.size()));
}

void PackedFile::check(const Stop& stop) const {
  for (size_t at = 0; at < body_.size(); at += kChecksumBlockBytes) {
    stop.check();
    ByteReader(bytes_, name_).require(checker_.is_sound(&body_[at], &body_[at] + 1));
  }
}

ByteReader PackedFile::part(uint64_t offset, uint64_t size) const {
  ByteReader in(body_, name_);
  in.take(offset);
  const std::string_view found = in.take(size);
  in.require(checker_.is_sound(found.data(), found.data() + found.size()));
  return {found, name_};
}

ByteReader PackedFile::string_at(uint64_t offset) const {
  ByteReader in = part(offset, std::min<uint64_t>(kMostVarintBytes, body_.size() - offset));
  const uint64_t size = in.varint();
  return part(in.rest().data() - body_.data(), size);
}

PackedFileWriter::PackedFileWriter(uint32_t version, SourceShape shape, std::string path)
    : path_(std::move(path)) {
  if (!path_.empty()) {
    file_.reset(std::fopen(path_.c_str(), "wb"));
    if (!file_) fail_to_write(path_);
  }
  out_ = kMagic;
  put_fixed(out_, version);
  put_fixed(out_, shape);
}

uint64_t PackedFileWriter::append(std::string_view bytes) {
  const uint64_t offset = size();
  out_.append(bytes);
  if (file_ && out_.size() >= kFlushBytes) {
    const size_t whole_blocks = out_.size() - out_.size() % kChecksumBlockBytes;
    put_checksums(checksums_, {out_.data(), whole_blocks});
    write(whole_blocks);
  }
  return offset;
}

uint64_t PackedFileWriter::append_string(std::string_view bytes) {
  const uint64_t offset = size();
  put_varint(out_, bytes.size());
  append(bytes);
  return offset;
}

void PackedFileWriter::write(size_t size) {
  if (std::fwrite(out_.data(), 1, size, file_.get()) != size) fail_to_write(path_);
  flushed_ += size;
  out_.erase(0, size);
}

std::string PackedFileWriter::finish(const TableNames& names, uint64_t rule_count, uint64_t root) {
  const uint64_t names_offset = size();
  for (const Vocabulary* list : {&names.source, &names.target, &names.labels, &names.features}) {
    put_varint(out_, list->size());
    for (WordId id = 0; id < list->size(); ++id) put_string(out_, (*list)[id]);
  }
  std::string footer;
  for (uint64_t value : {rule_count, root, names_offset}) put_fixed(footer, value);
  footer.append(kMagic);
  put_checksums(checksums_, out_);
  put_checksums(checksums_, footer);
  out_.append(checksums_).append(footer);
  if (file_) write(out_.size());
  if (file_ && std::fclose(file_.release()) != 0) fail_to_write(path_);
  return std::move(out_);
}

}  // namespace jointdec
