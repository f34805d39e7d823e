#include "models/rule_cache.h"

namespace jointdec {

bool RuleCache::full() const {
  constexpr size_t kFullBytes = 64 << 20;
  return bytes_.load(std::memory_order_relaxed) > kFullBytes;
}

void* RuleCache::allocate(size_t bytes, size_t alignment) {
  const std::lock_guard lock(writing_);
  bytes_ += bytes;
  return arena_.allocate(bytes, alignment);
}

std::string_view RuleCache::keep(std::string_view bytes) {
  char* kept = static_cast<char*>(allocate(bytes.size(), 1));
  return {kept, std::ranges::copy(bytes, kept).out};
}

const RuleCache::Entry* RuleCache::add(const RuleOrigin* origin, uint64_t key, uint32_t arity,
                                       std::span<const Rule> rules,
                                       std::span<const uint32_t> groups) {
  const uint32_t rule_count = rules.size(), group_count = groups.size() / (arity + 2);
  size_t bytes = sizeof(Entry) + rules.size_bytes() +
                 group_count * (sizeof(RuleGroup) + arity * sizeof(Label));
  for (const Rule& rule : rules) bytes += 2 * rule.target().size_bytes();
  Entry* entry = new (allocate(bytes, alignof(Rule)))
      Entry{nullptr, origin, key, arity, rule_count, group_count};
  Rule* copy = reinterpret_cast<Rule*>(entry + 1);
  RuleGroup* group = reinterpret_cast<RuleGroup*>(copy + rule_count);
  Label* labels = reinterpret_cast<Label*>(group + group_count);
  for (uint32_t first = 0; !groups.empty(); groups = groups.subspan(arity + 2)) {
    new (group++) RuleGroup{copy + first, groups[0], groups[1], labels, rules[first].estimate()};
    labels = std::copy_n(groups.begin() + 2, arity, labels);
    first += groups[0];
  }
  Symbol* symbols = labels;
  for (const Rule& rule : rules) {
    (new (copy++) Rule(rule))->symbols = symbols;
    symbols = std::copy_n(rule.symbols, 2 * rule.size, symbols);
  }
  std::atomic<const Entry*>& bucket = buckets_[bucket_of(key)];
  while (!bucket.compare_exchange_weak(entry->next, entry, std::memory_order_release)) continue;
  return entry;
}

}  // namespace jointdec
