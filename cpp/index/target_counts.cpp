#include "index/target_counts.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash_index.h"

namespace jointdec {
namespace {

constexpr size_t kSidesPerBucket = 16;

uint64_t bucket_of(uint64_t key, uint64_t bucket_count) { return (key >> 32) * bucket_count >> 32; }

uint64_t count_in(ByteReader bucket, uint64_t key, uint64_t rule_count) {
  while (!bucket.rest().empty()) {
    const bool is_found = bucket.fixed<uint16_t>() == static_cast<uint16_t>(key);
    if (const uint64_t count = bucket.varint(); is_found) return count;
  }
  return rule_count;
}

}  // namespace

uint64_t target_side_key(const TableRule& rule) {
  uint64_t key = rule.labels.empty() ? 0 : rule.labels.front() + 1;
  for (Symbol each : rule.target) {
    if (!symbol::is_word(each)) {
      each = symbol::variable(rule.labels.empty() ? 0 : rule.labels[symbol::id(each) + 1]);
    }
    key = mix_bits(key + 0x9e3779b97f4a7c15) + each;
  }
  return mix_bits(mix_bits(key + 1));
}

TargetCounts::TargetCounts(const PackedFile& file, uint64_t offset) : file_(file) {
  ByteReader in = file.string_at(offset);
  bucket_count_ = in.below(UINT32_MAX);
  starts_ = in.varint();
  buckets_ = in.varint();
  while (!in.rest().empty()) exceptions_.push_back({in.fixed<uint64_t>(), in.varint()});
}

uint64_t TargetCounts::count(const TableRule& rule, uint64_t rule_count) const {
  const uint64_t key = target_side_key(rule);
  const auto exception = std::ranges::lower_bound(exceptions_, std::pair(key, uint64_t{0}));
  if (exception != exceptions_.end() && exception->first == key) return exception->second;
  ByteReader starts =
      file_.part(starts_ + bucket_of(key, bucket_count_) * sizeof(uint32_t), 2 * sizeof(uint32_t));
  const uint32_t begin = starts.fixed<uint32_t>(), end = starts.fixed<uint32_t>();
  return count_in(file_.part(buckets_ + begin, end - begin), key, rule_count);
}

TargetCountsWriter::TargetCountsWriter(std::vector<std::pair<uint64_t, uint64_t>> sides) {
  std::ranges::sort(sides);
  const uint64_t bucket_count = sides.size() / kSidesPerBucket + 1;
  for (const auto& [key, count] : sides) {
    starts_.resize(bucket_of(key, bucket_count) + 1, buckets_.size());
    put_fixed(buckets_, static_cast<uint16_t>(key));
    put_varint(buckets_, count);
  }
  if (buckets_.size() > UINT32_MAX) throw LimitError("the corpus is too large for an index");
  starts_.resize(bucket_count + 1, buckets_.size());
}

void TargetCountsWriter::check(const TableRule& rule, uint64_t rule_count, uint64_t side_count) {
  static const std::string name = "the counts of target sides";
  const uint64_t key = target_side_key(rule), at = bucket_of(key, starts_.size() - 1);
  const auto bucket = std::string_view(buckets_).substr(starts_[at], starts_[at + 1] - starts_[at]);
  if (count_in({bucket, name}, key, rule_count) != side_count) exceptions_[key] = side_count;
}

uint64_t TargetCountsWriter::write(PackedFileWriter& file) const {
  std::string head;
  put_varint(head, starts_.size() - 1);
  put_varint(head, file.append({reinterpret_cast<const char*>(starts_.data()),
                                starts_.size() * sizeof(uint32_t)}));
  put_varint(head, file.append(buckets_));
  for (const auto& [key, count] : exceptions_) put_fixed(head, key), put_varint(head, count);
  return file.append_string(head);
}

}  // namespace jointdec
