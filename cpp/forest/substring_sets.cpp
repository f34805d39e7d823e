#include "forest/substring_sets.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/limits.h"
#include "forest/hypergraph_builder.h"

namespace jointdec {
namespace {

using Substring = Substrings::Substring;

constexpr uint32_t kNone = UINT32_MAX;

uint64_t hash_pair(uint32_t first, uint32_t second) {
  return mix_bits(uint64_t{first} << 32 | second);
}

}  // namespace

SubstringSets::SubstringSets(const Substrings& substrings, bool with_features, const Stop& stop)
    : substrings_(substrings), stop_(stop), by_letter_(substrings.letter_count(), kNone) {
  if (with_features) tape_.emplace();
  single({});  // kEmptyString
}

SubstringSets::Set SubstringSets::single(std::span<const Substrings::Letter> letters) {
  const std::optional<Substring> found = substrings_.extend({}, letters);
  if (!found) return kNothing;
  const Set unused = starts_.size() - 1;
  const Set set = singles_.insert(hash_pair(found->state, found->length), unused);
  if (set == unused) {
    items_.push_back({*found, letters.empty() ? Substrings::kNoLetter : letters[0], SumTape::kOne,
                      substrings_.owners(*found), 1});
    log_units_.push_back(0);
    starts_.push_back(items_.size());
  }
  return set;
}

SubstringSets::Set SubstringSets::concatenate(Set left, Set right) {
  if (left == kNothing || right == kNothing) return kNothing;
  if (left == kEmptyString) return right;
  if (right == kEmptyString) return left;
  const uint32_t at = concatenation_index_.insert(hash_pair(left, right), concatenations_.size());
  if (at == concatenations_.size()) {
    if (at >= limits::kEdges) HypergraphBuilder::fail_too_large();
    add_products(left, right, 1, SumTape::kOne);
    concatenations_.push_back(finish_set(log_units_[left] + log_units_[right]));
  }
  return concatenations_[at];
}

void SubstringSets::add_rule(const Rule& rule, double score, Set left, Set right) {
  const uint32_t at = product_index_.insert(hash_pair(left, right), products_.size());
  if (at == products_.size()) {
    if (at >= limits::kHypotheses) HypergraphBuilder::fail_too_large();
    products_.push_back({left, right, score, 1});
  } else {
    Product& product = products_[at];
    const double ratio = std::exp(-std::abs(score - product.best_score));
    product.weight =
        score > product.best_score ? product.weight * ratio + 1 : product.weight + ratio;
    product.best_score = std::max(product.best_score, score);
  }
  if (!tape_) return;
  if (pending_rules_.size() >= limits::kEdges) HypergraphBuilder::fail_too_large();
  pending_rules_.push_back({&rule, score, at});
}

SubstringSets::Set SubstringSets::collect(Beam beam) {
  const uint32_t first_sum = sum_count_;
  sum_count_ += products_.size();
  if (tape_) {
    for (const auto [rule, score, at] : pending_rules_) {
      tape_->add({first_sum + at, {}, rule, std::exp(score - products_[at].best_score)});
    }
    tape_->finish_sums([&](uint32_t sum) { return products_[sum - first_sum].weight; });
  }

  // Products go in the order of their upper bounds, so that the beam soon has a best item.
  ranking_.clear();
  for (uint32_t at = 0; const Product& product : products_) {
    const double bound = product.best_score + log_units_[product.left] + log_units_[product.right];
    ranking_.emplace_back(-bound, at++);
  }
  std::ranges::sort(ranking_);
  least_share_ = std::exp(-beam.margin);
  double log_unit = 0;
  for (const auto& [cost, at] : ranking_) {
    if (new_weights_.empty()) log_unit = -cost;
    const Product& product = products_[at];
    const double factor = product.weight * std::exp(-cost - log_unit);
    if (factor <= least_share_ * best_weight_) break;
    add_products(product.left, product.right, factor, first_sum + at);
  }
  least_share_ = 0;
  product_index_.clear();
  products_.clear();
  pending_rules_.clear();
  if (new_weights_.size() > beam.items) keep_best(beam.items);
  return finish_set(log_unit);
}

// Adds each concatenation of two items to the set being built, times `factor`, which is the sum
// `factor_sum` on the tape.
void SubstringSets::add_products(Set left, Set right, double factor, uint32_t factor_sum) {
  stop_.check();
  const double floor = least_share_ * best_weight_;
  auto add = [&](Substring whole, const Item& a, const Item& b) {
    const double term = factor * a.weight * b.weight;
    const uint32_t at =
        new_index_.insert(hash_pair(whole.state, whole.length), new_weights_.size());
    if (at == new_weights_.size()) {
      if (at >= limits::kHypotheses) HypergraphBuilder::fail_too_large();
      new_substrings_.push_back(whole);
      new_weights_.push_back(0);
    }
    best_weight_ = std::max(best_weight_, new_weights_[at] += term);
    if (tape_) tape_->add({sum_count_ + at, {a.sum, b.sum, factor_sum}, nullptr, term});
  };

  const std::span<const Item> lefts = (*this)[left];
  const std::span<const Item> rights = (*this)[right];
  auto counts = [&](const Item& a, const Item& b) {
    return (factor * a.weight * b.weight > floor) & ((a.owners & b.owners) != 0);
  };
  auto try_pair = [&](const Item& a, const Item& b) {
    if (!counts(a, b)) return;
    if (a.substring.length == 0) return add(b.substring, a, b);
    if (auto whole = substrings_.extend(a.substring, substrings_.spell(b.substring)))
      add(*whole, a, b);
  };
  if (lefts.size() == 1 || rights.size() == 1) {
    for (const Item& a : lefts) {
      for (const Item& b : rights) try_pair(a, b);
    }
    return;
  }

  // Few letters can follow a substring, so only the items that start with those are tried.
  if (next_by_letter_.size() < rights.size()) next_by_letter_.resize(rights.size());
  for (uint32_t at = 0; at < rights.size(); ++at) {
    next_by_letter_[at] = std::exchange(by_letter_[rights[at].first], at);
  }
  const uint32_t empty = by_letter_[Substrings::kNoLetter];
  for (const Item& a : lefts) {
    if (factor * a.weight <= floor) continue;
    if (a.substring.length == 0) {
      for (const Item& b : rights) try_pair(a, b);
      continue;
    }
    if (empty != kNone) try_pair(a, rights[empty]);
    substrings_.for_each_extension(a.substring, [&](Substrings::Letter letter, Substring longer) {
      for (uint32_t at = by_letter_[letter]; at != kNone; at = next_by_letter_[at]) {
        const Item& b = rights[at];
        if (!counts(a, b)) continue;
        const auto whole = substrings_.extend(longer, substrings_.spell(b.substring).subspan(1));
        if (whole) add(*whole, a, b);
      }
    });
  }
  for (const Item& b : rights) by_letter_[b.first] = kNone;
}

// A substring stays if it is among the `count` best for at least one string that has it. So each
// string's sum is about as tight as if it were summed alone.
void SubstringSets::keep_best(uint32_t count) {
  ranking_.clear();
  for (uint32_t at = 0; at < new_weights_.size(); ++at)
    ranking_.emplace_back(-new_weights_[at], at);
  std::ranges::sort(ranking_);
  std::array<uint32_t, Substrings::kMaxStrings> kept{};
  uint64_t full = 0;
  for (const auto& [_, at] : ranking_) {
    uint64_t takers = substrings_.owners(new_substrings_[at]) & ~full;
    if (takers == 0) new_weights_[at] = 0;
    for (; takers != 0; takers &= takers - 1) {
      const int string = std::countr_zero(takers);
      if (++kept[string] == count) full |= uint64_t{1} << string;
    }
  }
}

// The new weights are in units of exp(log_unit).
SubstringSets::Set SubstringSets::finish_set(double log_unit) {
  if (new_weights_.empty()) return kNothing;
  if (items_.size() + new_weights_.size() > limits::kEdges) HypergraphBuilder::fail_too_large();
  for (uint32_t at = 0; at < new_weights_.size(); ++at) {
    if (new_weights_[at] == 0) continue;
    const Substring part = new_substrings_[at];
    items_.push_back({part, part.length > 0 ? substrings_.spell(part)[0] : Substrings::kNoLetter,
                      sum_count_ + at, substrings_.owners(part), new_weights_[at] / best_weight_});
  }
  starts_.push_back(items_.size());
  log_units_.push_back(log_unit + std::log(std::exchange(best_weight_, 0)));
  if (tape_) tape_->finish_sums([&](uint32_t sum) { return new_weights_[sum - sum_count_]; });
  sum_count_ += new_weights_.size();
  new_index_.clear();
  new_substrings_.clear();
  new_weights_.clear();
  return starts_.size() - 2;
}

}  // namespace jointdec
