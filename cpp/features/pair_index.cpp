#include "features/pair_index.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/tokens.h"
#include "features/key.h"

namespace jointdec {
namespace {

// Sorted and distinct.
template <class Words>
void find_terms(const Words& words, std::vector<Key>& terms) {
  terms.clear();
  for (Key last = 0; std::string_view word : words) {
    const Key key = key_of(word);
    if (!terms.empty()) terms.push_back(mix_bits(extend(last, key)));
    terms.push_back(last = key);
  }
  std::ranges::sort(terms);
  terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
}

}  // namespace

PairIndex::PairIndex(std::string_view lines) {
  std::vector<std::pair<uint32_t, uint32_t>> occurrences;  // a term and a pair
  std::vector<std::string_view> words;
  std::vector<Key> terms;
  for (bool is_target = true; const auto part : std::views::split(lines, '\n')) {
    const std::string_view line(part.begin(), part.end());
    if ((is_target = !is_target)) {
      targets_.back() = line;
      continue;
    }
    split_words(line, words);
    find_terms(words, terms);
    for (Key term : terms) {
      const uint32_t id = term_ids_.insert(term, starts_.size());
      if (id == starts_.size()) starts_.push_back(0);
      ++starts_[id];
      occurrences.emplace_back(id, targets_.size());
    }
    targets_.emplace_back();
  }

  std::vector<float> squares;
  for (uint32_t count : starts_) squares.push_back(squared_weight(count));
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
  find_terms(sentence, terms);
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
