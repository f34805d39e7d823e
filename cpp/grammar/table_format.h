// The packed file of a model's rules. Numbers are varints unless a width is given.
//
//   file    magic, u32 version, u8 source shape, content, names, sums, footer
//   footer  u64 x 3 (the number of rules, the offsets of the root and of the names), magic
//   sums    a u64 checksum for each 4,096 bytes before them, and one for the footer; or nothing
//   names   four lists of strings: source, target, labels, features
//
// The closing magic marks a finished write. We always write the checksums; a reader is safe
// without them too, which is how it is fuzzed.
//
// The content of format 2 is an index, which index/index_format.h describes. That of format 1 is a
// whole table:
//
//   node    child count, group count, u32 symbol..., u40 offset..., group...
//   group   a string of: source symbols, labels, rule count, rule...
//   rule    (feature id, f32 value) list, target symbols, (source, target) link list
//
// The nodes are a trie of source sides, children first, so a table is written in one pass and
// no offset can lead in a circle.
#pragma once

#include <cstdint>
#include <string_view>

namespace jointdec::table_format {

inline constexpr std::string_view kMagic = "\x89jointdec rules\n";
inline constexpr uint32_t kTableVersion = 1, kIndexVersion = 2;
inline constexpr size_t kOffsetBytes = 5;
inline constexpr size_t kFooterBytes = 3 * sizeof(uint64_t) + kMagic.size();

}  // namespace jointdec::table_format
