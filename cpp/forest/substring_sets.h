#pragma once

#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "base/hash_index.h"
#include "forest/substrings.h"
#include "forest/sum_tape.h"

namespace jointdec {

// Weighted sets of substrings, which can be concatenated and added up. A weight is the sum over the
// ways to derive the substring. Whatever is not a substring of the given strings is dropped.
//
// Each set has its own unit of weight, kept as a logarithm. Its items' weights are then plain
// numbers that cannot overflow, and the inner loops need no exp or log.
class SubstringSets {
 public:
  using Set = uint32_t;
  static constexpr Set kNothing = 0;
  static constexpr Set kEmptyString = 1;  // with the weight 1

  struct Item {
    Substrings::Substring substring;
    Substrings::Letter first;  // of the substring; kNoLetter if it is empty
    uint32_t sum;              // its number on the tape
    uint64_t owners;
    double weight;  // in units of its set's best, so at most 1
  };

  // With `with_features`, the sums are recorded for expected_features().
  SubstringSets(const Substrings& substrings, bool with_features, const Stop& stop);

  std::span<const Item> operator[](Set set) const {
    return {items_.data() + starts_[set], items_.data() + starts_[set + 1]};
  }
  // ln of the weight of the set's best item.
  double log_unit(Set set) const { return log_units_[set]; }

  // The set of these letters alone, with the weight 1.
  Set single(std::span<const Substrings::Letter> letters);
  // Each substring of `left` followed by each of `right`. The result is remembered.
  Set concatenate(Set left, Set right);

  // Adds the concatenation of two sets, times exp(score), to the set that is being collected.
  void add_rule(const Rule& rule, double score, Set left, Set right);

  struct Beam {
    double margin = std::numeric_limits<double>::infinity();  // below the best item, in nats
    uint32_t items = UINT32_MAX;                              // for each of the strings
  };
  // Ends the set of the rules added since the last call. It leaves out what lies beyond the beam.
  Set collect(Beam beam);

  // For each of the items' `sums`, by feature id.
  std::vector<std::vector<double>> expected_features(std::span<const uint32_t> sums,
                                                     size_t width) const {
    return tape_->expected_features(sums, sum_count_, width, stop_);
  }

 private:
  // The rules of the set being collected that have the same two parts. Several models often have
  // the same rule, and their weights are added before the costly concatenation.
  struct Product {
    Set left, right;
    double best_score, weight;  // the weight is in units of exp(best_score)
  };
  struct PendingRule {
    const Rule* rule;
    double score;
    uint32_t product;
  };

  void add_products(Set left, Set right, double factor, uint32_t factor_sum);
  void keep_best(uint32_t count);
  Set finish_set(double log_unit);

  const Substrings& substrings_;
  const Stop& stop_;

  std::vector<Item> items_;
  std::vector<uint32_t> starts_{0, 0};  // of each set in items_, and the end
  std::vector<double> log_units_{0};
  HashIndex singles_, concatenation_index_;
  std::vector<Set> concatenations_;
  uint32_t sum_count_ = SumTape::kOne + 1;
  std::optional<SumTape> tape_;

  // The rules since the last collect().
  HashIndex product_index_;
  std::vector<Product> products_;
  std::vector<PendingRule> pending_rules_;  // only for the tape

  // The set that is being built. Its sums are numbered from sum_count_ on.
  HashIndex new_index_;
  std::vector<Substrings::Substring> new_substrings_;
  std::vector<double> new_weights_;  // 0 once it is pruned
  double best_weight_ = 0;
  double least_share_ = 0;  // of best_weight_, below which a term is skipped
  std::vector<std::pair<double, uint32_t>> ranking_;
  // The right-hand items of a concatenation, as a linked list for each first letter.
  std::vector<uint32_t> by_letter_, next_by_letter_;
};

}  // namespace jointdec
