#include "grammar/rule_format.h"

#include <charconv>
#include <cmath>

#include "grammar/tree.h"

namespace jointdec {
namespace {

template <class Number>
std::string shortest(Number value) {
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), value).ptr};
}

// Where the n-th symbol that is `wanted` stands among a side's words and tails.
template <class Wanted>
size_t position_of(const std::vector<Symbol>& side, Wanted wanted, size_t n) {
  size_t at = 0;
  for (Symbol part : side) {
    if (wanted(part) && n-- == 0) break;
    at += symbol::is_word(part) || symbol::is_tail(part);
  }
  return at;
}

class RuleText {
 public:
  RuleText(const TableRule& rule, const TableNames& names, SourceShape shape, Escape escape)
      : rule_(rule),
        names_(names),
        escape_(escape),
        is_tree_(shape == SourceShape::kTree),
        is_flat_(rule.source.size() > 1 && rule.source[1] == symbol::kFlat) {
    is_flat_ ? put_moses_sides() : is_tree_ ? put_travatar_sides() : put_cdec_sides();
  }

  void put_rest() {
    // Travatar splits at " ||| ", spaces included.
    if (rule_.target.empty() && text.ends_with("|||")) text += ' ';
    put("|||");
    if (is_flat_) return put_moses_rest();
    for (const auto [id, value] : rule_.features) put(names_.features[id], '=', shortest(value));
    if (rule_.alignment.empty()) return;
    put(is_tree_ ? "|||  |||" : "|||");  // Travatar has a field of counts first
    put_word_links(!is_tree_);
  }

  std::string text;

 private:
  template <class... Parts>
  void put(const Parts&... parts) {
    if (!text.empty()) text += ' ';
    (text += ... += parts);
  }

  std::string source(Symbol part) const {
    const std::string name = escape_word(names_.source[symbol::id(part)], escape_);
    return is_tree_ && symbol::is_word(part) ? escape_brackets(name) : name;
  }
  std::string target(Symbol part) const {
    return escape_word(names_.target[symbol::id(part)], escape_);
  }
  // The head's is number 0.
  std::string label(size_t number) const {
    return rule_.labels.empty() ? "X" : escape_word(names_.labels[rule_.labels[number]], escape_);
  }

  void put_cdec_sides() {
    auto put_gap = [&](uint32_t number) { put('[', label(number), ',', shortest(number), ']'); };
    put('[', label(0), "] |||");
    uint32_t gaps = 0;
    for (Symbol part : rule_.source) symbol::is_word(part) ? put(source(part)) : put_gap(++gaps);
    put("|||");
    for (Symbol part : rule_.target) {
      symbol::is_word(part) ? put(target(part)) : put_gap(symbol::id(part) + 1);
    }
  }

  void put_travatar_sides() {
    uint32_t variables = 0;
    for (Symbol part : rule_.source) {
      if (symbol::type(part) == symbol::kMark) {
        put(")");
      } else if (symbol::is_word(part)) {
        put('"', source(part), '"');
      } else if (symbol::is_tail(part)) {
        put('x', shortest(variables++), ':', names_.source[symbol::id(part)]);
      } else {
        put(names_.source[symbol::id(part)], " (");
      }
    }
    put("|||");
    for (Symbol part : rule_.target) {
      if (symbol::is_word(part)) {
        put('"', target(part), '"');
      } else {
        put('x', shortest(symbol::id(part)));
        if (!rule_.labels.empty()) text += ':' + label(symbol::id(part) + 1);
      }
    }
    if (!rule_.labels.empty()) put("@ ", label(0));
  }

  void put_moses_sides() {
    std::vector<std::string> gaps;
    for (Symbol part : rule_.source) {
      if (symbol::is_word(part)) put(source(part));
      if (symbol::type(part) != symbol::kVariable) continue;
      put(gaps.emplace_back('[' + source(part) + "][" + label(gaps.size() + 1) + ']'));
    }
    put('[', source(rule_.source[0]), "] |||");
    for (Symbol part : rule_.target) {
      put(symbol::is_word(part) ? target(part) : gaps.at(symbol::id(part)));
    }
    put('[', label(0), ']');
  }

  void put_moses_rest() {
    std::vector<FeatureValue> sparse = rule_.features;
    for (WordId id, n = 0; (id = names_.features.find('f' + shortest(n))) != Vocabulary::kAbsent;
         ++n) {
      const auto found = std::ranges::find(sparse, id, &FeatureValue::id);
      put(shortest(found == sparse.end() ? 1 : std::exp(double{found->value})));
      if (found != sparse.end()) sparse.erase(found);
    }
    put("|||");
    put_word_links(true);
    for (uint32_t tail = 0; tail < rule_.arity(); ++tail) {
      put(shortest(position_of(rule_.source, symbol::is_tail, tail)), '-',
          shortest(std::ranges::find(rule_.target, symbol::variable(tail)) - rule_.target.begin()));
    }
    if (!sparse.empty()) put("|||  |||");
    for (const auto [id, value] : sparse) put(names_.features[id], ' ', shortest(value));
  }

  void put_word_links(bool positions_count_gaps) {
    auto position = [&](const std::vector<Symbol>& side, size_t word) {
      return shortest(positions_count_gaps ? position_of(side, symbol::is_word, word) : word);
    };
    for (const WordLink link : rule_.alignment) {
      put(position(rule_.source, link.source), '-', position(rule_.target, link.target));
    }
  }

  const TableRule& rule_;
  const TableNames& names_;
  Escape escape_;
  bool is_tree_, is_flat_;
};

}  // namespace

std::string format_sides(const TableRule& rule, const TableNames& names, SourceShape shape,
                         Escape escape) {
  return RuleText(rule, names, shape, escape).text;
}

std::string format_rule(const TableRule& rule, const TableNames& names, SourceShape shape,
                        Escape escape) {
  RuleText line(rule, names, shape, escape);
  line.put_rest();
  return std::move(line.text);
}

}  // namespace jointdec
