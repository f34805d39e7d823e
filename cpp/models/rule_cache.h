#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include "base/hash_index.h"
#include "models/rule_scorer.h"

namespace jointdec {

// The rules that sentences have needed so far, scored and sorted. Reading takes no lock.
// Nothing is ever removed: a full cache is replaced, and lives as long as its last forest.
class RuleCache {
 public:
  struct Entry {
    const Entry* next;
    const RuleOrigin* origin;
    uint64_t key;
    uint32_t arity, rule_count, group_count;

    std::span<const Rule> rules() const {
      return {reinterpret_cast<const Rule*>(this + 1), rule_count};
    }
    // Rules with labels come group by group. Others have no groups.
    std::span<const RuleGroup> groups() const {
      return {reinterpret_cast<const RuleGroup*>(rules().data() + rule_count), group_count};
    }
  };

  const Entry* find(const RuleOrigin* origin, uint64_t key) const {
    const Entry* entry = buckets_[bucket_of(key)].load(std::memory_order_acquire);
    while (entry && (entry->key != key || entry->origin != origin)) entry = entry->next;
    return entry;
  }

  void prefetch_bucket(uint64_t key) const { __builtin_prefetch(&buckets_[bucket_of(key)]); }
  void prefetch_entry(uint64_t key) const {
    if (const Entry* entry = buckets_[bucket_of(key)].load(std::memory_order_relaxed)) {
      __builtin_prefetch(entry);
      __builtin_prefetch(&entry[1].rule_count);  // which is within its first rule
    }
  }

  // Copies the rules and their symbols. `groups` holds for each group the number of its rules, its
  // head's label and its tails'. Two threads may add the same key; both entries are right.
  const Entry* add(const RuleOrigin* origin, uint64_t key, uint32_t arity,
                   std::span<const Rule> rules, std::span<const uint32_t> groups);

  // Copies bytes that rules point to.
  std::string_view keep(std::string_view bytes);

  bool full() const;

 private:
  static constexpr size_t kBuckets = 1 << 18;

  static size_t bucket_of(uint64_t key) { return mix_bits(key) & (kBuckets - 1); }

  void* allocate(size_t bytes, size_t alignment);

  std::vector<std::atomic<const Entry*>> buckets_{kBuckets};
  std::mutex writing_;
  Arena arena_{1 << 20};
  std::atomic<size_t> bytes_{0};
};

}  // namespace jointdec
