#include "models/rule_cache.h"

namespace jointdec {

const RuleCache::Entry* RuleCache::add(const RuleOrigin* origin, const char* key, uint32_t arity,
                                       std::span<const Rule> rules) {
  size_t bytes = sizeof(Entry) + rules.size_bytes();
  for (const Rule& rule : rules) bytes += 2 * rule.target().size_bytes();
  void* memory;
  {
    const std::lock_guard lock(writing_);
    memory = arena_.allocate(bytes, alignof(Rule));
    bytes_ += bytes;
  }
  Entry* entry =
      new (memory) Entry{nullptr, origin, key, arity, static_cast<uint32_t>(rules.size())};
  Rule* copy = reinterpret_cast<Rule*>(entry + 1);
  Symbol* symbols = reinterpret_cast<Symbol*>(copy + rules.size());
  for (const Rule& rule : rules) {
    (new (copy++) Rule(rule))->symbols = symbols;
    symbols = std::copy_n(rule.symbols, 2 * rule.size, symbols);
  }
  std::atomic<const Entry*>& bucket = buckets_[bucket_of(key)];
  while (!bucket.compare_exchange_weak(entry->next, entry, std::memory_order_release)) continue;
  return entry;
}

}  // namespace jointdec
