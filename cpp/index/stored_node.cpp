#include "index/stored_node.h"

#include <utility>

#include "base/limits.h"
#include "index/index_format.h"

namespace jointdec {
namespace {

using namespace index_format;

struct Entry {
  Symbol symbol;
  uint64_t node;
  std::string_view pairs;
};

// What follows a child's step. Most children have just one pair, and that needs no length.
enum Content : uint64_t { kOnePair, kPairs, kNodeAndPairs, kContents = 4 };

// The symbols of two words differ by a multiple of four, so such a step is stored as a quarter.
uint64_t short_step(uint64_t step) { return step % 4 == 0 ? step / 2 : 2 * step + 1; }
uint64_t full_step(uint64_t stored) { return stored % 2 == 0 ? stored * 2 : stored / 2; }

Entry read_entry(ByteReader& in, Symbol before) {
  const uint64_t head = in.varint();
  const Symbol symbol = before + full_step(head / kContents);
  if (head % kContents != kOnePair) {
    return {symbol, head % kContents == kNodeAndPairs ? in.varint() : 0, in.string()};
  }
  const char* start = in.rest().data();
  in.varint();
  return {symbol, 0, {start, in.rest().data()}};
}

}  // namespace

StoredNode::StoredNode(const PackedRules& index, std::string_view bytes) : index_(index) {
  if (bytes.empty()) return;
  ByteReader in = index.reader(bytes);
  rules_ = in.string();
  child_count_ = in.count();
  if (child_count_ > 0) blocks_ = in.take((child_count_ - 1) / kBlockChildren * kBlockBytes);
  children_ = in.rest();
}

std::optional<StoredNode::Child> StoredNode::child(Symbol symbol) const {
  auto block_at = [&](size_t block) { return &blocks_[(block - 1) * kBlockBytes]; };
  size_t block = 0;
  for (size_t count = blocks_.size() / kBlockBytes + 1; count > 1; count -= count / 2) {
    block += load_fixed<Symbol>(block_at(block + count / 2)) <= symbol ? count / 2 : 0;
  }
  ByteReader in = index_.reader(children_);
  Symbol before = 0;
  if (block > 0) {
    before = load_fixed<Symbol>(block_at(block));
    in.take(load_fixed<uint32_t>(block_at(block) + sizeof(Symbol)));
  }
  for (size_t left = kBlockChildren; left > 0 && !in.rest().empty(); --left) {
    const Entry entry = read_entry(in, before);
    if ((before = entry.symbol) < symbol) continue;
    if (entry.symbol > symbol) break;
    if (entry.node == 0) return Child{{}, entry.pairs};
    return Child{index_.file().string_at(entry.node).rest(), entry.pairs};
  }
  return std::nullopt;
}

std::vector<Symbol> StoredNode::symbols() const {
  std::vector<Symbol> symbols;
  ByteReader in = index_.reader(children_);
  Symbol before = 0;
  for (uint32_t at = 0; at < child_count_; ++at) {
    if (at > 0 && at % kBlockChildren == 0) {
      before = load_fixed<Symbol>(&blocks_[(at / kBlockChildren - 1) * kBlockBytes]);
    }
    symbols.push_back(before = read_entry(in, before).symbol);
  }
  return symbols;
}

void StoredNode::read_rules(const std::vector<Symbol>& source, bool has_labels,
                            SideRules& rules) const {
  const TableNames& names = index_.names();
  const uint32_t arity = std::ranges::count_if(source, symbol::is_tail);
  const uint64_t source_words = std::ranges::count_if(source, symbol::is_word);
  ByteReader in = index_.reader(rules_);
  rules.clear();
  rules.side_count = in.varint() / 2;
  while (!in.rest().empty()) {
    auto& [rule, counts] = rules.add();
    rule.source = source;
    rule.labels.resize(has_labels ? arity + 1 : 0);
    for (WordId& label : rule.labels) label = in.below(names.labels.size());
    in.list(rule.target, uint64_t{arity} + names.target.size());
    uint32_t target_words = 0;
    for (Symbol& each : rule.target) {
      target_words += each >= arity;
      each = each < arity ? symbol::variable(each) : symbol::word(each - arity);
    }
    rule.alignment.resize(in.count());
    for (WordLink& link : rule.alignment) {
      const uint32_t both = in.below(source_words * target_words);
      link = {both / target_words, both % target_words};
    }
    counts.rule = in.varint();
    counts.target_side = counts.rule + in.varint();
    in.require(counts.rule > 0 &&
               std::max(source.size(), rule.target.size()) <= limits::kRuleSymbols);
  }
}

void put_pairs(std::string& out, std::span<const uint32_t> rising) {
  uint32_t last = 0;
  for (uint32_t pair : rising) put_varint(out, pair - std::exchange(last, pair));
}

void put_side_count(std::string& out, uint64_t count, bool is_cut) {
  put_varint(out, 2 * count + is_cut);
}

void put_counted_rule(std::string& out, const TableRule& rule, const RuleCounts& counts) {
  for (WordId label : rule.labels) put_varint(out, label);
  const size_t arity = rule.arity(), target_words = rule.target.size() - arity;
  put_varint(out, rule.target.size());
  for (Symbol each : rule.target) {
    put_varint(out, symbol::id(each) + (symbol::is_word(each) ? arity : 0));
  }
  put_varint(out, rule.alignment.size());
  for (const WordLink& link : rule.alignment) {
    put_varint(out, link.source * target_words + link.target);
  }
  put_varint(out, counts.rule);
  put_varint(out, counts.target_side - counts.rule);
}

uint64_t write_node(PackedFileWriter& file, std::string_view rules,
                    std::span<const ChildToStore> children) {
  std::string head, entries;
  put_string(head, rules);
  put_varint(head, children.size());
  Symbol before = 0;
  for (size_t at = 0; at < children.size(); ++at) {
    const ChildToStore& child = children[at];
    if (at > 0 && at % kBlockChildren == 0) {
      put_fixed(head, before = child.symbol);
      put_fixed(head, static_cast<uint32_t>(entries.size()));
    }
    const bool has_one =
        std::ranges::count_if(child.pairs, [](uint8_t b) { return b < 0x80; }) == 1;
    const Content content = child.node > 0 ? kNodeAndPairs : has_one ? kOnePair : kPairs;
    put_varint(entries, short_step(child.symbol - before) * kContents + content);
    if (content == kNodeAndPairs) put_varint(entries, child.node);
    if (content != kOnePair) put_varint(entries, child.pairs.size());
    entries += child.pairs;
    before = child.symbol;
  }
  return file.append_string(head.append(entries));
}

}  // namespace jointdec
