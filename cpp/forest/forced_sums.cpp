// An inside pass in which the value of a node is the weighted set of the substrings that it spells.
//
// A target side `a X1 b X2 c`, with runs of words a, b and c, has the value (a (X1 b)) (X2 c). The
// bracketed parts recur in many rules and on many spans, and each is computed once.
#include "forest/forced_sums.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "forest/substring_sets.h"

namespace jointdec {
namespace {

using Set = SubstringSets::Set;

class Parser {
 public:
  Parser(const Forest& forest, std::span<const std::vector<WordId>> strings,
         const ForcedSumOptions& options, const Stop& stop)
      : forest_(forest),
        context_(*forest.context),
        strings_(strings),
        options_(options),
        stop_(stop),
        substrings_(strings, context_.run->target_words.size() + context_.copied_words.size()),
        sets_(substrings_, options.with_features, stop),
        begin_(sets_.single({{Substrings::kBegin}})),
        end_(sets_.single({{Substrings::kEnd}})) {}

  void parse(std::span<ForcedSum> results) {
    for (NodeId node = 0; node < forest_.node_count(); ++node) {
      const double margin = options_.margins.empty() ? kInfinity : options_.margins[node];
      if (margin < 0) {
        by_node_.push_back(SubstringSets::kNothing);
        continue;
      }
      for (EdgeId id : forest_.incoming(node)) {
        add_bundle(forest_.edges[id], context_.places[node].role);
      }
      by_node_.push_back(sets_.collect({margin, options_.items}));
    }
    // An item of the goal runs from kBegin to kEnd, so it is one whole string.
    std::vector<uint32_t> roots(results.size(), SumTape::kOne);
    for (const SubstringSets::Item& item : sets_[by_node_.back()]) {
      const int string = std::countr_zero(item.owners);
      results[string].log_sum = sets_.log_unit(by_node_.back()) + std::log(item.weight);
      for (WordId word : strings_[string]) results[string].log_sum -= options_.word_score(word);
      roots[string] = item.sum;
    }
    if (!options_.with_features) return;
    auto features = sets_.expected_features(roots, context_.run->features.size());
    for (size_t at = 0; at < results.size(); ++at) results[at].features = std::move(features[at]);
  }

 private:
  // A rule whose runs of words all occur in the strings.
  struct FittingRule {
    const Rule* rule;
    double score;  // with that of its words
    Set first_run;
    uint32_t first_gap;  // in gaps_
  };
  struct Gap {
    uint32_t tail;
    Set next_run;
  };

  void add_bundle(const Forest::Bundle& bundle, Place::Role role) {
    stop_.check();
    const std::span<const NodeId> tails = forest_.tails(bundle);
    for (NodeId tail : tails) {
      if (by_node_[tail] == SubstringSets::kNothing) return;
    }
    // The glue spells only prefixes of a string, and the goal only whole strings.
    const bool begins =
        role >= Place::kGlue && (tails.empty() || context_.places[tails[0]].role != Place::kGlue);
    for (uint32_t at = fitting_rules(bundle); fitting_[at].rule; ++at) {
      const auto [rule, score, first_run, first_gap] = fitting_[at];
      Set left = begins ? begin_ : SubstringSets::kEmptyString, right = first_run;
      for (const Gap& gap : std::span(gaps_).subspan(first_gap, tails.size())) {
        if ((left = sets_.concatenate(left, right)) == SubstringSets::kNothing) break;
        right = sets_.concatenate(by_node_[tails[gap.tail]], gap.next_run);
      }
      if (role == Place::kGoal) right = sets_.concatenate(right, end_);
      if (left != SubstringSets::kNothing && right != SubstringSets::kNothing) {
        sets_.add_rule(*rule, score, left, right);
      }
    }
  }

  // Where the bundle's list starts in fitting_. Many bundles have the same rules, and share a list.
  uint32_t fitting_rules(const Forest::Bundle& bundle) {
    const uint64_t key = mix_bits(reinterpret_cast<uintptr_t>(bundle.rules)) + bundle.rule_count;
    const uint32_t start = lists_.insert(mix_bits(key), fitting_.size());
    if (start < fitting_.size()) return start;
    for (const Rule& rule : std::span(bundle.rules, bundle.rule_count)) add_if_fitting(rule);
    fitting_.push_back({});
    return start;
  }

  void add_if_fitting(const Rule& rule) {
    const std::span<const Symbol> target = rule.target();
    for (Symbol part : target) {
      if (symbol::is_word(part) && substrings_.letter(symbol::id(part)) == Substrings::kNoLetter) {
        return;
      }
    }
    size_t at = 0;
    double score = rule.score;
    auto read_run = [&] {
      run_.clear();
      for (; at < target.size() && symbol::is_word(target[at]); ++at) {
        run_.push_back(substrings_.letter(symbol::id(target[at])));
        score += options_.word_score(symbol::id(target[at]));
      }
      return run_.empty() ? SubstringSets::kEmptyString : sets_.single(run_);
    };
    const uint32_t first_gap = gaps_.size();
    const Set first_run = read_run();
    for (Set run = first_run; run != SubstringSets::kNothing;) {
      if (at == target.size()) return fitting_.push_back({&rule, score, first_run, first_gap});
      const uint32_t tail = symbol::id(target[at++]);
      gaps_.push_back({tail, run = read_run()});
    }
    gaps_.resize(first_gap);
  }

  const Forest& forest_;
  const ForestContext& context_;
  const std::span<const std::vector<WordId>> strings_;
  const ForcedSumOptions& options_;
  const Stop& stop_;
  const Substrings substrings_;
  SubstringSets sets_;
  const Set begin_, end_;
  std::vector<Set> by_node_;

  HashIndex lists_;
  std::vector<FittingRule> fitting_;  // each list ends with a null rule
  std::vector<Gap> gaps_;             // in target order
  std::vector<Substrings::Letter> run_;
};

}  // namespace

std::vector<ForcedSum> forced_sums(const Forest& forest,
                                   std::span<const std::vector<WordId>> strings,
                                   const ForcedSumOptions& options, const Stop& stop) {
  std::vector<ForcedSum> sums(strings.size());
  for (size_t first = 0; first < strings.size(); first += Substrings::kMaxStrings) {
    const size_t count = std::min(Substrings::kMaxStrings, strings.size() - first);
    Parser(forest, strings.subspan(first, count), options, stop)
        .parse(std::span(sums).subspan(first, count));
  }
  return sums;
}

}  // namespace jointdec
