// A rule as a table stores it, in the table's own ids.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "grammar/vocabulary.h"

namespace jointdec {

// One token of a side of a rule: a type in the low two bits, and an id.
//
// A string source side is words and kGap. A tree source side is its fragment in pre-order:
// NP ( x0:DT NN ( "dog" ) ) is open(NP) variable(DT) open(NN) word(dog) kClose kClose.
// A flat one, as Moses has them, leaves out the inner brackets, and matches whatever they are:
// open(NP) kFlat variable(DT) word(dog).
// A target side is words and variable(k), for the source's k-th gap or variable from the left.
using Symbol = uint32_t;

namespace symbol {

enum Type : uint32_t { kWord, kVariable, kOpen, kMark };

constexpr Symbol word(WordId id) { return id << 2 | kWord; }
constexpr Symbol variable(uint32_t id) { return id << 2 | kVariable; }
constexpr Symbol open(WordId label) { return label << 2 | kOpen; }
inline constexpr Symbol kClose = 0 << 2 | kMark;
inline constexpr Symbol kGap = 1 << 2 | kMark;
inline constexpr Symbol kFlat = 2 << 2 | kMark;

constexpr Type type(Symbol symbol) { return static_cast<Type>(symbol & 3); }
constexpr uint32_t id(Symbol symbol) { return symbol >> 2; }
constexpr bool is_word(Symbol symbol) { return type(symbol) == kWord; }
constexpr bool is_tail(Symbol symbol) { return symbol == kGap || type(symbol) == kVariable; }

}  // namespace symbol

enum class SourceShape : uint8_t { kString, kTree };

// What a table's ids stand for. Words are plain text: no entities, no -LRB-.
struct TableNames {
  Vocabulary source;  // words, and the labels of tree fragments
  Vocabulary target;
  Vocabulary labels;  // target labels
  Vocabulary features;
};

struct FeatureValue {
  uint32_t id;
  float value;
};

// Aligns the source's n-th word with the target's m-th. Only words count, not gaps or brackets.
struct WordLink {
  uint32_t source, target;
  auto operator<=>(const WordLink&) const = default;
};

struct TableRule {
  std::vector<Symbol> source;
  std::vector<WordId> labels;  // the head's target label, then each tail's; or none
  std::vector<Symbol> target;
  std::vector<FeatureValue> features;
  std::vector<WordLink> alignment;

  size_t arity() const { return std::ranges::count_if(source, symbol::is_tail); }

  bool uses_each_tail_once() const {
    const size_t tails = arity();
    if (target.size() - std::ranges::count_if(target, symbol::is_word) != tails) return false;
    for (uint32_t tail = 0; tail < tails; ++tail) {
      if (std::ranges::find(target, symbol::variable(tail)) == target.end()) return false;
    }
    return true;
  }
};

}  // namespace jointdec
