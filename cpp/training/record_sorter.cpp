#include "training/record_sorter.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "base/parallel.h"
#include "grammar/bytes.h"

namespace jointdec {
namespace {

// A larger buffer sorts more slowly for each record, and would keep Ctrl-C waiting.
constexpr size_t kMaxBufferBytes = 48 << 20;
constexpr size_t kMaxReadBytes = 1 << 16;

// Up to eight bytes as a number that compares as they do.
uint64_t key_of(const char* bytes, size_t size) {
  if (size >= 8) return __builtin_bswap64(load_fixed<uint64_t>(bytes));
  uint64_t key = 0;
  for (size_t at = 0; at < size; ++at) key |= uint64_t{uint8_t(bytes[at])} << (56 - 8 * at);
  return key;
}

// Reads one shard of one run. Each record is stored as the size of the prefix that it shares with
// the one before, the rest as a string, and its count.
class RunReader {
 public:
  RunReader(const ScratchFile& file, uint64_t begin, uint64_t end, size_t buffer_bytes)
      : file_(&file), offset_(begin), end_(end), buffer_bytes_(buffer_bytes) {}

  bool advance() {
    if (at_ == buffer_.size() && offset_ == end_) return false;
    const size_t shared = varint();
    record.resize(shared + varint());
    for (size_t filled = shared; filled < record.size();) {
      refill();
      const size_t size = buffer_.copy(&record[filled], record.size() - filled, at_);
      at_ += size, filled += size;
    }
    count = varint();
    key = key_of(record.data(), record.size());
    return true;
  }
  bool precedes(const RunReader& other) const {
    return key != other.key ? key < other.key : record < other.record;
  }

  std::string record;
  uint64_t key = 0, count = 0;

 private:
  void refill() {
    if (at_ < buffer_.size()) return;
    buffer_.resize(std::min<uint64_t>(buffer_bytes_, end_ - offset_));
    file_->read(offset_, buffer_.data(), buffer_.size());
    offset_ += buffer_.size();
    at_ = 0;
  }
  uint64_t varint() {
    for (uint64_t value = 0, shift = 0;; shift += 7) {
      refill();
      const auto byte = static_cast<uint8_t>(buffer_[at_++]);
      value |= uint64_t{byte & 0x7fu} << shift;
      if (byte < 0x80) return value;
    }
  }

  const ScratchFile* file_;
  uint64_t offset_, end_;
  size_t buffer_bytes_, at_ = 0;
  std::string buffer_;
};

// Restores the heap after its top reader has moved to a later record. Consecutive records often
// come from the same run, and then this stops at once, unlike std::pop_heap.
void sift_down(std::vector<RunReader*>& heap) {
  for (size_t parent = 0, child = 1; child < heap.size(); parent = child, child = 2 * child + 1) {
    if (child + 1 < heap.size() && heap[child + 1]->precedes(*heap[child])) ++child;
    if (!heap[child]->precedes(*heap[parent])) return;
    std::swap(heap[child], heap[parent]);
  }
}

}  // namespace

ScratchFile::ScratchFile(std::string folder) : folder_(std::move(folder)) {
  std::string path = folder_ + "/sort-XXXXXX";
  descriptor_ = ::mkstemp(path.data());
  if (descriptor_ < 0) fail();
  ::unlink(path.c_str());
}

ScratchFile::~ScratchFile() { ::close(descriptor_); }

void ScratchFile::fail() const {
  throw Error("cannot sort rules on the disk of ", folder_, ": ", std::strerror(errno),
              "; make room there, and run again");
}

uint64_t ScratchFile::append(std::string_view bytes) {
  const uint64_t offset = size_.fetch_add(bytes.size());
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t size = ::pwrite(descriptor_, &bytes[done], bytes.size() - done, offset + done);
    if (size < 0) fail();
    done += size;
  }
  return offset;
}

void ScratchFile::read(uint64_t offset, char* into, size_t size) const {
  if (::pread(descriptor_, into, size, offset) != static_cast<ssize_t>(size)) fail();
}

RecordSorter::RecordSorter(const std::string& folder, size_t workers, size_t worker_bytes,
                           const Stop& stop)
    : file_(folder), worker_bytes_(worker_bytes), stop_(stop), buffers_(workers) {}

void RecordSorter::add(size_t worker, std::string_view record) {
  Buffer& buffer = buffers_[worker];
  buffer.entries.push_back(
      {0, static_cast<uint32_t>(buffer.bytes.size()), static_cast<uint32_t>(record.size())});
  buffer.bytes.append(record);
  // The buffer may fill a third of the worker's memory. The rest is for the vectors' growth and for
  // the run that spill() makes.
  const size_t limit = std::min(worker_bytes_ / 3, kMaxBufferBytes);
  if (buffer.bytes.size() + buffer.entries.size() * sizeof(Entry) >= limit) spill(buffer);
}

// Sorts by eight bytes at a time, which are kept in the entries to spare the cache.
void RecordSorter::sort(Entry* begin, Entry* end, const char* bytes, uint32_t depth) {
  Entry* longer = std::partition(begin, end, [&](const Entry& e) { return e.size <= depth; });
  std::sort(begin, longer, [](const Entry& a, const Entry& b) { return a.size < b.size; });
  for (Entry* entry = longer; entry < end; ++entry) {
    entry->key = key_of(bytes + entry->offset + depth, entry->size - depth);
  }
  std::sort(longer, end, [](const Entry& a, const Entry& b) { return a.key < b.key; });
  for (Entry *first = longer, *last = longer; first < end; first = last) {
    while (last < end && last->key == first->key) ++last;
    if (last - first > 1) sort(first, last, bytes, depth + 8);
  }
}

void RecordSorter::spill(Buffer& buffer) {
  std::vector<Entry>& entries = buffer.entries;
  if (entries.empty()) return;
  stop_.check();
  sort(entries.data(), entries.data() + entries.size(), buffer.bytes.data(), 0);
  stop_.check();
  auto record_at = [&](size_t index) {
    return std::string_view(&buffer.bytes[entries[index].offset], entries[index].size);
  };
  Run run;
  std::string out;
  std::string_view previous;
  for (size_t first = 0, last = 1; first < entries.size(); first = last++) {
    if (first + 8 < entries.size()) __builtin_prefetch(record_at(first + 8).data());
    const std::string_view record = record_at(first);
    while (last < entries.size() && record_at(last) == record) ++last;
    run.resize(static_cast<uint8_t>(record.front()) + 1, out.size());
    const size_t shared = std::ranges::mismatch(record, previous).in1 - record.begin();
    put_varint(out, shared);
    put_string(out, record.substr(shared));
    put_varint(out, last - first);
    previous = record;
  }
  run.resize(kShards + 1, out.size());
  const uint64_t offset = file_.append(out);
  for (uint64_t& start : run) start += offset;
  buffer.runs.push_back(std::move(run));
  buffer.bytes.clear();
  entries.clear();
}

void RecordSorter::finish() {
  parallel_for(buffers_.size(), buffers_.size(), [&](size_t i, size_t) { spill(buffers_[i]); });
  for (Buffer& buffer : buffers_) runs_.insert(runs_.end(), buffer.runs.begin(), buffer.runs.end());
  buffers_.clear();
}

void RecordSorter::read(size_t shard,
                        const std::function<void(std::string_view, uint64_t)>& visit) const {
  const size_t read_bytes =
      std::clamp<size_t>(worker_bytes_ / (runs_.size() + 1), 512, kMaxReadBytes);
  std::vector<RunReader> readers;
  for (const Run& run : runs_) readers.emplace_back(file_, run[shard], run[shard + 1], read_bytes);
  std::vector<RunReader*> heap;
  for (RunReader& reader : readers) {
    if (reader.advance()) heap.push_back(&reader);
  }
  std::ranges::sort(heap, [](auto* a, auto* b) { return a->precedes(*b); });
  for (std::string record; !heap.empty();) {
    stop_.check();
    record = heap.front()->record;
    uint64_t count = 0;
    do {
      count += heap.front()->count;
      if (!heap.front()->advance()) {
        heap.front() = heap.back();
        heap.pop_back();
      }
      sift_down(heap);
    } while (!heap.empty() && heap.front()->record == record);
    visit(record, count);
  }
}

double RecordSorter::share(size_t shard) const {
  uint64_t part = 0, whole = 0;
  for (const Run& run : runs_) {
    part += run[shard + 1] - run[shard];
    whole += run.back() - run.front();
  }
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace jointdec
