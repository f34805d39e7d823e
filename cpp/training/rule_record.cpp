#include "training/rule_record.h"

#include <algorithm>

#include "grammar/bytes.h"

namespace jointdec {
namespace {

// A list ends with a zero byte, which no number holds. A number is written high digits first, in
// base 128, and its first byte tells its size, so that lists compare as their bytes do.
constexpr char kEnd = 0;
// Indexed by the number of bytes that follow.
constexpr uint8_t kFirstByte[] = {0x01, 0x70, 0xd0, 0xe0, 0xf0};
constexpr int kMostDigits = 4;

void put_number(std::string& out, uint32_t number) {
  int digits = 0;
  while (digits < kMostDigits &&
         number >> 7 * digits >= uint32_t{kFirstByte[digits + 1]} - kFirstByte[digits]) {
    ++digits;
  }
  out.push_back(static_cast<char>(kFirstByte[digits] + (number >> 7 * digits)));
  while (digits-- > 0) out.push_back(static_cast<char>(number >> 7 * digits | 0x80));
}

void put_numbers(std::string& out, std::span<const uint32_t> list) {
  for (uint32_t number : list) put_number(out, number);
  out.push_back(kEnd);
}

void put_links(std::string& out, const std::vector<WordLink>& links) {
  for (const WordLink& link : links) {
    put_number(out, link.source);
    put_number(out, link.target);
  }
  out.push_back(kEnd);
}

class RecordReader {
 public:
  explicit RecordReader(const char* at) : at_(at) {}

  uint32_t number() {
    const auto first = static_cast<uint8_t>(*at_++);
    int digits = 0;
    while (digits < kMostDigits && first >= kFirstByte[digits + 1]) ++digits;
    uint32_t number = first - kFirstByte[digits];
    while (digits-- > 0) number = number << 7 | (*at_++ & 0x7f);
    return number;
  }
  void list(std::vector<uint32_t>& list) {
    for (list.clear(); *at_ != kEnd;) list.push_back(number());
    ++at_;
  }
  void links(std::vector<WordLink>& links) {
    for (links.clear(); *at_ != kEnd;) links.push_back({number(), number()});
    ++at_;
  }
  uint64_t count() {
    const uint64_t high = number();
    return high << 32 | number();
  }
  const char* position() const { return at_; }

 private:
  const char* at_;
};

void put_count(std::string& out, uint64_t count) {
  put_number(out, static_cast<uint32_t>(count >> 32));
  put_number(out, static_cast<uint32_t>(count));
}

bool is_variable(Symbol each) { return !symbol::is_word(each); }

}  // namespace

// A record holds, in order: the shard, the target side with labels for its variables, the head's
// label, the source side, the variables' numbers, the links and perhaps the pair's number.
namespace by_target {

void encode(const TableRule& rule, std::optional<uint32_t> pair, std::string& record) {
  const bool labelled = !rule.labels.empty();
  record.assign(1, kEnd);
  for (Symbol each : rule.target) {
    if (is_variable(each))
      each = symbol::variable(labelled ? rule.labels[symbol::id(each) + 1] : 0);
    put_number(record, each);
  }
  record.push_back(kEnd);
  if (labelled) put_number(record, rule.labels.front());
  record.push_back(kEnd);
  record.front() = static_cast<char>(std::hash<std::string>()(record));
  put_numbers(record, rule.source);
  for (Symbol each : rule.target) {
    if (is_variable(each)) put_number(record, symbol::id(each));
  }
  record.push_back(kEnd);
  put_links(record, rule.alignment);
  if (pair) put_number(record, *pair);
}

uint32_t pair_of(std::string_view record, const Prefixes& prefixes) {
  return RecordReader(&record[prefixes.links]).number();
}

Prefixes prefixes(std::string_view record) {
  auto after_two_lists = [&](size_t at) {
    return record.find(kEnd, record.find(kEnd, at) + 1) + 1;
  };
  const size_t target_side = after_two_lists(1), rule = after_two_lists(target_side);
  return {target_side, rule, record.find(kEnd, rule) + 1};
}

void decode(std::string_view record, TableRule& rule) {
  RecordReader reader(record.data() + 1);
  reader.list(rule.target);
  reader.list(rule.labels);
  const bool labelled = !rule.labels.empty();
  if (labelled) rule.labels.resize(1 + std::ranges::count_if(rule.target, is_variable));
  reader.list(rule.source);
  for (Symbol& each : rule.target) {
    if (!is_variable(each)) continue;
    const uint32_t tail = reader.number();
    if (labelled) rule.labels[tail + 1] = symbol::id(each);
    each = symbol::variable(tail);
  }
  RecordReader(reader.position() + 1).links(rule.alignment);
}

}  // namespace by_target

namespace by_source {

void encode(const TableRule& rule, const RuleCounts& counts, std::span<const uint32_t> pairs,
            std::string& record) {
  record.clear();
  put_numbers(record, rule.source);
  put_numbers(record, rule.labels);
  put_numbers(record, rule.target);
  put_links(record, rule.alignment);
  put_numbers(record, pairs);
  put_count(record, counts.rule);
  put_count(record, counts.target_side);
  put_fixed(record, counts.lexical);
}

size_t source_side_size(std::string_view record) { return record.find(kEnd) + 1; }

RuleCounts decode(std::string_view record, TableRule& rule, std::vector<uint32_t>& pairs) {
  RecordReader reader(record.data());
  reader.list(rule.source);
  reader.list(rule.labels);
  reader.list(rule.target);
  reader.links(rule.alignment);
  reader.list(pairs);
  return {reader.count(), reader.count(), load_fixed<LexicalWeights>(reader.position())};
}

}  // namespace by_source
}  // namespace jointdec
