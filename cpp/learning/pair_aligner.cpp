#include "learning/pair_aligner.h"

#include <algorithm>
#include <cmath>

#include "training/alignment/hmm.h"

namespace jointdec {
namespace {

using Word = LearntCorpus::Word;

// The weights of jumps from -7 to 7, roughly as an aligner learns them on European languages.
constexpr Hmm::Jumps kJumps = {2, 1, 1, 1.5, 2, 3, 5, 12, 50, 10, 5, 3, 2, 1.5, 4};
constexpr Hmm::Jumps kForwardJumps = {0, 0, 0, 0, 0, 0, 0, 10, 70, 15, 3, 1, 0.5, 0.2, 0.1};
constexpr double kNullShare = 0.1;
constexpr double kLeastEmission = 1e-4;
constexpr double kNoveltyShare = 0.05;  // of a word's first link, for each equally new word
constexpr double kTakenShare = 0.05;    // of its emissions that a word with a sure link keeps
constexpr double kMostRareLinks = 20;

// One side of the pair.
struct Words {
  Words(const std::vector<WordToAlign>& words, LearntCorpus::Side counts, const Vocabulary& own,
        const Vocabulary& guide)
      : given(words), counts(counts), is_linked(words.size()) {
    for (const WordToAlign& word : words) {
      std::vector<Word>& ids = units.emplace_back();
      for (const std::string& unit : word.units) ids.push_back({own.find(unit), guide.find(unit)});
    }
  }
  size_t size() const { return units.size(); }

  // A word in several pieces is a rare one, however common the pieces are.
  bool is_rare(size_t at) const {
    return units[at].size() != 1 || counts.links(units[at][0]) <= kMostRareLinks;
  }
  double novelty(size_t at) const {
    return units[at].size() != 1 ? 0.2 : 1 / (counts.links(units[at][0]) + 1);
  }
  double null_emission(size_t at) const {
    const double seen = units[at].size() == 1 ? counts.null_links(units[at][0]) : 0;
    return seen / (counts.all_null_links() + 1) + kLeastEmission;
  }

  const std::vector<WordToAlign>& given;
  LearntCorpus::Side counts;
  std::vector<std::vector<Word>> units;
  std::vector<bool> is_linked;
};

double likeness(std::string_view a, std::string_view b) {
  constexpr ptrdiff_t kLeastCommonStart = 4;
  if (a == b) return 0.5;
  return std::ranges::mismatch(a, b).in1 - a.begin() >= kLeastCommonStart ? 0.05 : 0;
}

// Each generated unit takes the given unit that explains it best.
template <class Links>
void set_emissions(Hmm& hmm, const Words& given, const Words& generated, Links links) {
  hmm.start(given.size(), generated.size());
  for (size_t j = 0; j < generated.size(); ++j) {
    hmm.null_emission(j) = generated.null_emission(j);
    for (size_t i = 0; i < given.size(); ++i) {
      double sum = 0;
      for (Word to : generated.units[j]) {
        double best = 0;
        for (Word from : given.units[i]) {
          best = std::max(best, links(from, to) / (given.counts.links(from) + 1));
        }
        sum += best / generated.units[j].size();
      }
      hmm.emission(i, j) = sum + kLeastEmission +
                           kNoveltyShare * given.novelty(i) * generated.novelty(j) +
                           likeness(given.given[i].spelling, generated.given[j].spelling);
    }
  }
}

class PairAligner {
 public:
  PairAligner(const LearntCorpus& corpus, const std::vector<WordToAlign>& source,
              const std::vector<WordToAlign>& target)
      : source_(source, corpus.source(), corpus.pairs().names().source,
                corpus.guide().rules().names().source),
        target_(target, corpus.target(), corpus.pairs().names().target,
                corpus.guide().rules().names().target) {
    set_emissions(forward_, source_, target_, [&](Word f, Word e) { return corpus.links(f, e); });
    set_emissions(backward_, target_, source_, [&](Word e, Word f) { return corpus.links(f, e); });
  }

  // Each target unit gets one link, and none crosses another.
  std::vector<WordLink> monotone() {
    Hmm::Jumps unused;
    forward_.infer_by_jumps(1e-6, kForwardJumps, unused);
    for (uint32_t j = 0, best = 0; j < target_.size(); ++j) {
      for (uint32_t i = best + 1; i < source_.size(); ++i) {
        if (forward_.posterior(i, j) > forward_.posterior(best, j)) best = i;
      }
      links_.push_back({best, j});
    }
    return links_;
  }

  std::vector<WordLink> free() {
    infer();
    discount_taken_words();
    infer();
    // First the words on which both directions agree, and then those that are still left over.
    link_best(0.5, [&](size_t i, size_t j) { return (forward(i, j) + backward(i, j)) / 2; });
    auto are_free = [&](size_t i, size_t j) {
      return !source_.is_linked[i] && !target_.is_linked[j];
    };
    link_best(0.15, [&](size_t i, size_t j) {  // known translations, wherever they stand
      return are_free(i, j) ? std::sqrt(forward_.emission(i, j) * backward_.emission(j, i)) : 0;
    });
    link_best(0.02, [&](size_t i, size_t j) {
      return are_free(i, j) && (source_.is_rare(i) || target_.is_rare(j))
                 ? std::sqrt(forward(i, j) * backward(i, j))
                 : 0;
    });
    // A compound may stand for several words beside one another.
    link_best(0.6, [&](size_t i, size_t j) {
      const bool joins_source = !source_.is_linked[i] && (has(i - 1, j) || has(i + 1, j));
      const bool joins_target = !target_.is_linked[j] && (has(i, j - 1) || has(i, j + 1));
      return joins_source ? backward(i, j) : joins_target ? forward(i, j) : 0;
    });
    std::ranges::sort(links_);
    return links_;
  }

 private:
  double forward(size_t i, size_t j) const { return forward_.posterior(i, j); }
  double backward(size_t i, size_t j) const { return backward_.posterior(j, i); }
  bool has(size_t i, size_t j) const {
    return i < source_.size() && j < target_.size() && has_link_[i * target_.size() + j];
  }

  void infer() {
    Hmm::Jumps unused;
    forward_.infer_by_jumps(kNullShare, kJumps, unused);
    backward_.infer_by_jumps(kNullShare, kJumps, unused);
  }

  // The model would let one word explain any number of others, and so take a new word's partner.
  void discount_taken_words() {
    auto is_sure = [&](size_t i, size_t j) { return forward(i, j) * backward(i, j) > 0.6; };
    std::vector<bool> source_taken(source_.size()), target_taken(target_.size());
    for_each_cell([&](size_t i, size_t j) {
      if (is_sure(i, j)) source_taken[i] = target_taken[j] = true;
    });
    for_each_cell([&](size_t i, size_t j) {
      if (is_sure(i, j)) return;
      if (source_taken[i]) forward_.emission(i, j) *= kTakenShare;
      if (target_taken[j]) backward_.emission(j, i) *= kTakenShare;
    });
  }

  // Links the words whose score is above `least`, the best first, while their score stays so.
  template <class Score>
  void link_best(double least, Score score) {
    std::vector<std::pair<double, WordLink>> candidates;
    for_each_cell([&](uint32_t i, uint32_t j) {
      if (const double value = score(i, j); value > least) candidates.push_back({-value, {i, j}});
    });
    std::ranges::sort(candidates);
    for (const auto& [_, link] : candidates) {
      const auto [i, j] = link;
      if (has(i, j) || !(score(i, j) > least)) continue;
      has_link_[i * target_.size() + j] = source_.is_linked[i] = target_.is_linked[j] = true;
      links_.push_back(link);
    }
  }

  template <class Visit>
  void for_each_cell(Visit visit) const {
    for (uint32_t i = 0; i < source_.size(); ++i) {
      for (uint32_t j = 0; j < target_.size(); ++j) visit(i, j);
    }
  }

  Words source_, target_;
  Hmm forward_, backward_;
  std::vector<bool> has_link_ = std::vector<bool>(source_.size() * target_.size());
  std::vector<WordLink> links_;
};

}  // namespace

std::vector<WordLink> align_pair(const LearntCorpus& corpus, const std::vector<WordToAlign>& source,
                                 const std::vector<WordToAlign>& target) {
  if (source.empty() || target.empty()) return {};
  std::vector<WordLink> links;
  if (source.size() == 1 || (target.size() == 1 && !corpus.guide().is_monotone())) {
    // Such a pair is a term, all of which belongs together.
    for (uint32_t i = 0; i < source.size(); ++i) {
      for (uint32_t j = 0; j < target.size(); ++j) links.push_back({i, j});
    }
    return links;
  }
  PairAligner aligner(corpus, source, target);
  return corpus.guide().is_monotone() ? aligner.monotone() : aligner.free();
}

}  // namespace jointdec
