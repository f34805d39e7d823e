// The counts of target sides, which no search from the source side can find out.
//
// Only a side that has several rules is stored, since any other is as frequent as its one rule. It
// is known by a bucket and a 16-bit fingerprint. The few rules for which that would give a wrong
// count are listed as exceptions, so each rule of the corpus gets its exact count.
//
//   targets    a string of: bucket count, offset of the starts, offset of the buckets, exception
//   list starts     u32 position of each bucket, and of the end bucket     (u16 fingerprint,
//   count)... exception  u64 key, count; in rising order
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "grammar/packed_file.h"

namespace jointdec {

// A target side has its labels, but not the order of its variables.
uint64_t target_side_key(const TableRule& rule);

class TargetCounts {
 public:
  TargetCounts(const PackedFile& file, uint64_t offset);
  // For a rule of the corpus that was seen `rule_count` times.
  uint64_t count(const TableRule& rule, uint64_t rule_count) const;

 private:
  const PackedFile& file_;
  uint64_t bucket_count_, starts_, buckets_;
  std::vector<std::pair<uint64_t, uint64_t>> exceptions_;
};

class TargetCountsWriter {
 public:
  // The keys and counts of the sides with several rules, in any order.
  explicit TargetCountsWriter(std::vector<std::pair<uint64_t, uint64_t>> sides);
  // To be called for every rule.
  void check(const TableRule& rule, uint64_t rule_count, uint64_t side_count);
  // Returns the offset.
  uint64_t write(PackedFileWriter& file) const;

 private:
  std::vector<uint32_t> starts_;
  std::string buckets_;
  std::map<uint64_t, uint64_t> exceptions_;
};

}  // namespace jointdec
