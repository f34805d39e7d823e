#include "features/pair_index.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/tokens.h"
#include "features/key.h"

namespace jointdec {
namespace {

// The distinct ones, in the order of their first occurrence. Their keys are never stored, so the
// standard library's quick hash will do.
template <class Words>
void find_terms(const Words& words, HashIndex& seen, std::vector<Key>& terms) {
  terms.clear();
  seen.clear();
  auto add = [&](Key term) {
    if (seen.insert(term, terms.size()) == terms.size()) terms.push_back(term);
  };
  for (Key last = 0; std::string_view word : words) {
    const Key key = mix_bits(std::hash<std::string_view>()(word));
    if (!terms.empty()) add(extend(last, key));
    add(last = key);
  }
}

}  // namespace

PairIndex::PairIndex(std::string_view lines) {
  std::vector<std::pair<uint32_t, uint32_t>> occurrences;  // a term and a pair
  occurrences.reserve(lines.size() / 8);
  std::vector<std::string_view> words;
  HashIndex seen;
  std::vector<Key> terms;
  for (bool is_target = true; !lines.empty();) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    if ((is_target = !is_target)) {
      targets_.back() = line;
      continue;
    }
    split_words(line, words);
    find_terms(words, seen, terms);
    for (Key term : terms) {
      const uint32_t id = term_ids_.insert(term, starts_.size());
      if (id == starts_.size()) starts_.push_back(0);
      ++starts_[id];
      occurrences.emplace_back(id, targets_.size());
    }
    targets_.emplace_back();
  }

  std::vector<float> squares;
  const float of_single = squared_weight(1);  // Most terms are in one pair, and a log is slow.
  for (uint32_t count : starts_) squares.push_back(count == 1 ? of_single : squared_weight(count));
  starts_.push_back(0);
  // Each start is first the end of its list, which is then filled from the back.
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  pairs_.resize(occurrences.size());
  norms_.resize(targets_.size());
  for (const auto& [id, pair] : occurrences | std::views::reverse) {
    pairs_[--starts_[id]] = pair;
    norms_[pair] += squares[id];
  }
  for (float& norm : norms_) norm = std::sqrt(norm);
}

float PairIndex::squared_weight(size_t pairs) const {
  const double weight = std::log(static_cast<double>(targets_.size()) / pairs);
  return weight * weight;
}

std::vector<PairIndex::Neighbour> PairIndex::nearest(std::span<const std::string> sentence,
                                                     size_t count) const {
  std::vector<Key> terms;
  HashIndex seen;
  find_terms(sentence, seen, terms);
  std::vector<float> products(targets_.size());
  float own_square = 0;
  for (Key term : terms) {
    std::span<const uint32_t> pairs;
    if (const uint32_t id = term_ids_.find(term); id != HashIndex::kAbsent) {
      pairs = std::span(pairs_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
    }
    const float square = squared_weight(std::max<size_t>(pairs.size(), 1));
    own_square += square;
    for (uint32_t pair : pairs) products[pair] += square;
  }

  std::vector<Neighbour> found;
  const float own_norm = std::sqrt(own_square);
  for (size_t pair = 0; pair < products.size(); ++pair) {
    if (products[pair] == 0) continue;
    const float similarity = products[pair] / (norms_[pair] * own_norm);
    if (found.size() == count && similarity <= found.back().similarity) continue;
    found.insert(
        std::ranges::upper_bound(found, similarity, std::greater(), &Neighbour::similarity),
        {targets_[pair], similarity});
    if (found.size() > count) found.pop_back();
  }
  return found;
}

}  // namespace jointdec
