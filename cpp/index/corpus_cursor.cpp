#include "index/corpus_cursor.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "base/limits.h"

namespace jointdec {

CorpusCursor::CorpusCursor(const Extractor& extractor, const Stop& stop,
                           std::string_view stored_root)
    : extractor_(extractor), stop_(stop) {
  prefixes_.front().stored = stored_root;
}

RuleSource::Node CorpusCursor::node_of(const Prefix& prefix) const {
  if (prefix.reach == Prefix::kAbsent) return {};
  const SideLimits& limits = extractor_.limits;
  const bool can_grow = extractor_.shape == SourceShape::kTree
                            ? prefix.symbols == 0 || prefix.open_brackets > 0
                            : prefix.symbols < (prefix.tails > 0 ? limits.symbols : limits.phrase);
  return {reinterpret_cast<const char*>(&prefix), can_grow, prefix.may_have_rules};
}

bool CorpusCursor::is_within_limits(const Prefix& prefix) const {
  const SideLimits& limits = extractor_.limits;
  if (extractor_.shape == SourceShape::kString) {
    return (prefix.tails == 0 || prefix.symbols <= limits.symbols) && prefix.tails <= limits.gaps &&
           prefix.touching_gaps <= limits.touching_gaps;
  }
  return prefix.words + prefix.tails <= limits.fragments.leaves &&
         prefix.symbols <= limits::kRuleSymbols &&
         (prefix.symbols > 1 || symbol::type(prefix.symbol) == symbol::kOpen);
}

RuleSource::Node CorpusCursor::child(Node node, Symbol symbol) {
  if (node.child_count == 0) return {};
  Prefix& parent = prefix_at(node);
  const uint64_t key = mix_bits(mix_bits(parent.key + 0x9e3779b97f4a7c15) + symbol);
  if (const uint32_t at = known_.insert(key, prefixes_.size()); at < prefixes_.size()) {
    return node_of(prefixes_[at]);
  }
  Prefix& prefix = prefixes_.emplace_back(Prefix{
      .parent = &parent,
      .symbol = symbol,
      .key = key,
      .symbols = parent.symbols + 1,
      .words = parent.words + symbol::is_word(symbol),
      .tails = parent.tails + symbol::is_tail(symbol),
      .touching_gaps = parent.touching_gaps + (symbol == symbol::kGap && parent.symbol == symbol),
      .open_brackets = parent.open_brackets + (symbol::type(symbol) == symbol::kOpen) -
                       (symbol == symbol::kClose),
      .reach = Prefix::kAbsent});
  if (!is_within_limits(prefix)) return {};
  if (parent.reach != Prefix::kCommon) prefix.reach = Prefix::kNarrowed;
  prefix.may_have_rules = prefix.open_brackets == 0 && (prefix.words > 0 || prefix.symbols > 1);
  look_up(prefix);
  if (prefix.reach == Prefix::kNarrowed && prefix.stored.empty() && sites(prefix).empty()) {
    prefix.reach = Prefix::kAbsent;
  }
  return node_of(prefix);
}

template <class Visit>
void CorpusCursor::for_each_step(Site site, const Prefix& next, const Visit& visit) const {
  const SideLimits& limits = extractor_.limits;
  const Cell cell = *site.end;
  auto advance = [&](uint32_t cells) {
    visit(Site{site.begin, site.end + cells, site.pair, site.frontier_nodes});
  };
  if (extractor_.shape == SourceShape::kTree) {
    const bool is_variable = symbol::type(next.symbol) == symbol::kVariable;
    if (cell.symbol != (is_variable ? symbol::open(symbol::id(next.symbol)) : next.symbol)) return;
    if (is_variable && cell.tails == 0) return;
    site.frontier_nodes += !is_variable && cell.tails > 0;
    if (limits.fragments.allow(site.frontier_nodes, next.words, next.tails)) {
      advance(is_variable ? cell.tails : 1);
    }
    return;
  }
  const uint32_t room = limits.span - (site.end - site.begin);
  if (next.symbol != symbol::kGap) {
    if (cell.symbol == next.symbol && room > 0) advance(1);
    return;
  }
  for (uint32_t widths = cell.tails; widths != 0; widths &= widths - 1) {
    uint32_t width = std::countr_zero(widths) + 1;
    if (width > room) return;
    advance(width);
    while (width >= Cell::kWideGap && width < room && site.end[width].symbol != Cell::kEnd) {
      advance(++width);
    }
  }
}

template <class Visit>
void CorpusCursor::for_each_match(Site site, size_t depth, const Visit& visit) {
  if (depth == path_.size()) return visit(site);
  const bool is_tail = symbol::is_tail(side_[depth]);
  for_each_step(site, *path_[depth], [&](Site longer) {
    if (is_tail) tails_.emplace_back(site.end, longer.end);
    for_each_match(longer, depth + 1, visit);
    if (is_tail) tails_.pop_back();
  });
}

void CorpusCursor::spell(const Prefix& prefix) {
  path_.resize(prefix.symbols);
  side_.resize(prefix.symbols);
  for (const Prefix* each = &prefix; each->parent; each = each->parent) {
    path_[each->symbols - 1] = each;
    side_[each->symbols - 1] = each->symbol;
  }
}

// The commonest case: one gap and then a word. Only gaps that end at that word are tried.
void CorpusCursor::find_sites_after_gap(uint32_t pair, const Cell* outline) {
  const size_t before = found_.size();
  size_t occurrences = 0;
  for (const Cell* word = outline; word->symbol != Cell::kEnd; ++word) {
    if (word->symbol != side_[1]) continue;
    ++occurrences;
    uint32_t widths = 0;
    const ptrdiff_t widest = std::min<ptrdiff_t>(word - outline, extractor_.limits.span - 1);
    for (ptrdiff_t width = 1; width <= widest; ++width)
      widths |= word[-width].tails & 1u << (width - 1);
    while (const int width = std::bit_width(widths)) {
      widths ^= 1u << (width - 1);
      for_each_match({word - width, word + 1, pair, 0}, 2,
                     [&](Site site) { found_.push_back(site); });
    }
  }
  if (occurrences > 1) std::ranges::sort(found_.begin() + before, found_.end(), {}, &Site::begin);
}

void CorpusCursor::find_sites(uint32_t pair, const Cell* cell) {
  auto try_at = [&](const Cell* begin) {
    for_each_match({begin, begin, pair, 0}, 0, [&](Site site) { found_.push_back(site); });
  };
  const auto first = std::ranges::find_if(side_, [](Symbol each) { return each != symbol::kGap; });
  if (first == side_.begin() + 1 && first != side_.end() &&
      extractor_.limits.span < Cell::kWideGap) {
    return find_sites_after_gap(pair, cell);
  }
  // A match that starts with gaps can start only a little before its first word.
  const ptrdiff_t lead = first == side_.begin() ? 0 : extractor_.limits.span;
  for (const Cell* untried = cell; cell->symbol != Cell::kEnd; ++cell) {
    if (first != side_.end() && cell->symbol != *first) continue;
    for (untried = cell - std::min(cell - untried, lead); untried <= cell;) try_at(untried++);
  }
}

std::span<const CorpusCursor::Site> CorpusCursor::sites(Prefix& prefix) {
  if (prefix.sites) return *prefix.sites;
  if (prefix.reach == Prefix::kListed) {
    list_pairs(prefix, pairs_);
    spell(prefix);
    found_.clear();
    // The pairs lie far apart in memory, and waiting for each in turn would take most of the time.
    outlines_.clear();
    for (uint32_t pair : pairs_) {
      outlines_.push_back(outline(pair));
      for (int line = 0; line < 3; ++line) __builtin_prefetch(outlines_.back() + 8 * line);
    }
    for (size_t at = 0; at < pairs_.size(); ++at) find_sites(pairs_[at], outlines_[at]);
  } else {
    const std::span<const Site> wider = sites(*prefix.parent);
    found_.clear();
    for (Site each : wider) for_each_step(each, prefix, [&](Site site) { found_.push_back(site); });
  }
  Site* kept = std::pmr::polymorphic_allocator<Site>(&arena_).allocate(found_.size());
  std::ranges::uninitialized_copy(found_, std::span(kept, found_.size()));
  return prefix.sites.emplace(kept, found_.size());
}

void CorpusCursor::load(uint32_t pair) {
  if (std::exchange(loaded_, pair) == pair) return;
  read(pair, pair_);
  alignment_.update();
}

void CorpusCursor::extract_at(std::span<const Site> sites, uint64_t enough) {
  const RuleSink sink = [&](const TableRule& rule) { rules_.add_occurrence(rule); };
  const Cell* last_begin = nullptr;
  for (const Site& site : sites | std::views::reverse) {
    // The sites with one beginning are neighbours, and are all matched again to find their tails.
    if (std::exchange(last_begin, site.begin) == site.begin) continue;
    if (rules_.side_count >= enough) return;
    const Cell* first = outline(site.pair);
    auto span = [&](const Cell* begin, const Cell* end) {
      return Span{static_cast<uint32_t>(begin - first), static_cast<uint32_t>(end - first)};
    };
    load(site.pair);
    for_each_match({site.begin, site.begin, site.pair, 0}, 0, [&](Site whole) {
      tail_spans_.clear();
      for (const auto& [begin, end] : tails_) tail_spans_.push_back(span(begin, end));
      extractor_.extract_at(pair_, alignment_, {span(whole.begin, whole.end), tail_spans_},
                            scratch_, sink);
    });
  }
}

void CorpusCursor::extract(Prefix& prefix, uint64_t enough) {
  rules_.clear();
  if (prefix.reach == Prefix::kCommon) {
    list_pairs(prefix, pairs_);
    spell(prefix);
    for (uint32_t pair : pairs_ | std::views::reverse) {
      stop_.check();
      found_.clear();
      find_sites(pair, outline(pair));
      extract_at(found_, enough);
    }
  } else {
    const std::span<const Site> all = sites(prefix);
    for (const Site& site : all) prefetch(site.pair);
    spell(prefix);
    extract_at(all, enough);
  }
  rules_.count(extractor_.least_share);
}

}  // namespace jointdec
