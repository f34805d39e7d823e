#include "training/alignment/sampling.h"

#include <algorithm>
#include <mutex>

#include "base/random.h"
#include "training/alignment/word_pairs.h"

namespace jointdec {
namespace {

// The Dirichlet priors, as what is added to each count.
constexpr float kWordPrior = 0.001, kJumpPrior = 0.5, kFertilityPrior = 0.5;
constexpr float kNullOdds = 0.2;
constexpr int kLongestJump = 40, kMostFertility = 7;
// A sweep draws each link anew. Their number falls with the square root of the number of pairs.
constexpr double kSweepsByRoot = 3000, kFewestSweeps = 8, kMostSweeps = 60;

enum class Stage { kWords, kJumps, kFertilities };
constexpr int kNull = -1;

// One direction: each generated word has a link to one given word, or to none.
class Sampler {
 public:
  Sampler(const Bitext& bitext, const WordPairs& pairs, bool is_inverse, uint64_t seed)
      : bitext_(bitext),
        is_inverse_(is_inverse),
        random_(2 * seed + is_inverse),
        pair_counts_(pairs.slots.size(), kWordPrior),
        null_counts_(bitext.vocabulary_size(), kWordPrior),
        fertility_counts_(bitext.vocabulary_size()) {
    std::vector<char> is_generated(bitext.vocabulary_size());
    for (size_t pair = 0; pair < bitext.size(); ++pair) {
      for (WordId word : generated(pair)) {
        is_generated[word] = true;
        for (WordId other : given(pair)) {
          ids_.push_back(is_inverse ? pairs.id(word, other) : pairs.id(other, word));
        }
      }
    }
    null_total_ = kWordPrior * std::ranges::count(is_generated, true);
    totals_.assign(bitext.vocabulary_size(), null_total_);
    jump_counts_.fill(kJumpPrior);
    for (auto& counts : fertility_counts_) counts.fill(kFertilityPrior);
    shares_.resize(ids_.size());
    for (size_t pair = 0; pair < bitext.size(); ++pair)
      links_.resize(links_.size() + generated(pair).size());
    null_shares_.resize(links_.size());
    for_each_sentence([&](Sentence& sentence) { start(sentence); });
  }

  // With `notes`, each link's probabilities count towards the result.
  void sweep(Stage stage, bool notes) {
    for_each_sentence([&](Sentence& sentence) { draw_links(sentence, stage, notes); });
  }

  // For each pair, the likeliest link of each generated word.
  std::vector<Links> best_links() {
    std::vector<Links> found(bitext_.size());
    for_each_sentence([&](Sentence& sentence) {
      for (uint32_t at = 0; at < sentence.generated.size(); ++at) {
        const auto row =
            std::span(sentence.shares + at * sentence.given.size(), sentence.given.size());
        const uint32_t best = std::ranges::max_element(row) - row.begin();
        if (row[best] <= sentence.null_shares[at]) continue;
        found[sentence.number].push_back(is_inverse_ ? WordLink{at, best} : WordLink{best, at});
      }
    });
    return found;
  }

 private:
  struct Sentence {
    size_t number;
    std::span<const WordId> given, generated;
    int* links;
    float* null_shares;
    const uint32_t* ids;  // These two have a row for each generated word.
    float* shares;
  };

  std::span<const WordId> given(size_t pair) const {
    return is_inverse_ ? bitext_.target(pair) : bitext_.source(pair);
  }
  std::span<const WordId> generated(size_t pair) const {
    return is_inverse_ ? bitext_.source(pair) : bitext_.target(pair);
  }

  template <class Visit>
  void for_each_sentence(Visit visit) {
    for (size_t pair = 0, word = 0, cell = 0; pair < bitext_.size(); ++pair) {
      const size_t cells = given(pair).size() * generated(pair).size();
      if (cells > 0) {
        Sentence sentence{pair,          given(pair),         generated(pair),
                          &links_[word], &null_shares_[word], &ids_[cell],
                          &shares_[cell]};
        visit(sentence);
      }
      word += generated(pair).size(), cell += cells;
    }
  }

  float& jump_count(int from, int to) {
    return jump_counts_[std::clamp(to - from, -kLongestJump, kLongestJump) + kLongestJump];
  }
  float& fertility_count(WordId word, int fertility) {
    return fertility_counts_[word][std::min(fertility, kMostFertility)];
  }

  // The links start on the diagonal.
  void start(Sentence& sentence) {
    const int size = sentence.given.size(), length = sentence.generated.size();
    fertilities_.assign(size, 0);
    for (WordId word : sentence.given) ++fertility_count(word, 0);
    ++jump_count(-1, size), ++jump_total_;
    for (int at = 0, before = -1; at < length; before = sentence.links[at++]) {
      sentence.links[at] = std::min<int>((at + random_.uniform()) * size / length, size - 1);
      count_link(sentence, at, before, size, 1);
    }
  }

  // `before` and `after` are the nearest links on either side, or else the sentence's ends.
  void count_link(const Sentence& sentence, int at, int before, int after, int change) {
    const int link = sentence.links[at];
    if (link == kNull) {
      null_counts_[sentence.generated[at]] += change, null_total_ += change;
      return;
    }
    const WordId word = sentence.given[link];
    pair_counts_[sentence.ids[at * sentence.given.size() + link]] += change;
    totals_[word] += change;
    jump_count(before, after) -= change, jump_count(before, link) += change;
    jump_count(link, after) += change, jump_total_ += change;
    --fertility_count(word, fertilities_[link]);
    ++fertility_count(word, fertilities_[link] += change);
  }

  void draw_links(Sentence& sentence, Stage stage, bool notes) {
    const int size = sentence.given.size(), length = sentence.generated.size();
    fertilities_.assign(size, 0);
    afters_.resize(length);
    for (int at = length, after = size; at-- > 0;) {
      afters_[at] = after;
      if (sentence.links[at] != kNull) ++fertilities_[after = sentence.links[at]];
    }
    // What a link to each given word is worth, whatever the generated word.
    auto appeal = [&](int link) {
      const WordId word = sentence.given[link];
      const int fertility = fertilities_[link];
      if (stage != Stage::kFertilities) return 1 / totals_[word];
      const float more = fertility < kMostFertility ? fertility_count(word, fertility + 1) : 1e-3f;
      return more / ((fertility_count(word, fertility) - 1) * totals_[word]);
    };
    appeals_.resize(size), weights_.resize(size);
    for (int link = 0; link < size; ++link) appeals_[link] = appeal(link);

    for (int at = 0, before = -1; at < length; ++at) {
      int& link = sentence.links[at];
      const int after = afters_[at];
      const uint32_t* ids = sentence.ids + at * size;
      for (int other = 0; at + 1 < length && other < size; ++other)
        __builtin_prefetch(&pair_counts_[ids[size + other]]);
      count_link(sentence, at, before, after, -1);
      if (link != kNull) appeals_[link] = appeal(link);
      float null = kNullOdds * null_counts_[sentence.generated[at]] / null_total_;
      if (stage != Stage::kWords) null *= jump_count(before, after) * jump_total_;
      float total = null;
      for (int other = 0; other < size; ++other) {
        const float jumps =
            stage == Stage::kWords ? 1 : jump_count(before, other) * jump_count(other, after);
        total += weights_[other] = pair_counts_[ids[other]] * appeals_[other] * jumps;
      }
      if (notes) {
        sentence.null_shares[at] += null / total;
        for (int other = 0; other < size; ++other)
          sentence.shares[at * size + other] += weights_[other] * (1 / total);
      }
      link = kNull;
      for (float rest = random_.uniform() * total - null; rest > 0 && link + 1 < size;)
        rest -= weights_[++link];
      count_link(sentence, at, before, after, 1);
      if (link != kNull) appeals_[link] = appeal(link), before = link;
    }
  }

  const Bitext& bitext_;
  const bool is_inverse_;
  Random random_;
  std::vector<int> links_;  // of all generated words
  std::vector<uint32_t> ids_;
  std::vector<float> shares_, null_shares_;

  // The counts include their priors.
  std::vector<float> pair_counts_, null_counts_, totals_;
  float null_total_, jump_total_ = kJumpPrior * (2 * kLongestJump + 1);
  std::array<float, 2 * kLongestJump + 1> jump_counts_;
  std::vector<std::array<float, kMostFertility + 1>> fertility_counts_;

  std::vector<int> fertilities_, afters_;  // of the current sentence
  std::vector<float> appeals_, weights_;
};

// It starts from the links that both directions have, and adds those of either direction that touch
// one and link a new word. Last come those that link two new words.
Links grow_diag_final_and(Links one, Links other, size_t sources, size_t targets) {
  auto by_position = [](WordLink link) { return std::pair(link.source, link.target); };
  std::ranges::sort(one, {}, by_position), std::ranges::sort(other, {}, by_position);
  Links links, rest;
  std::ranges::set_intersection(one, other, std::back_inserter(links), {}, by_position,
                                by_position);
  std::ranges::set_symmetric_difference(one, other, std::back_inserter(rest), {}, by_position,
                                        by_position);
  std::vector<char> has_source(sources), has_target(targets);
  auto note = [&](WordLink link) { has_source[link.source] = has_target[link.target] = true; };
  std::ranges::for_each(links, note);
  for (size_t done = 0; done < links.size(); ++done) {
    for (WordLink link : rest) {
      const bool touches =
          link.source + 1 - links[done].source <= 2 && link.target + 1 - links[done].target <= 2;
      if (touches && !(has_source[link.source] && has_target[link.target]))
        note(links.emplace_back(link));
    }
  }
  for (WordLink link : rest) {
    if (!has_source[link.source] && !has_target[link.target]) note(links.emplace_back(link));
  }
  std::ranges::sort(links, {}, by_position);
  return links;
}

}  // namespace

std::vector<Links> align_by_sampling(const Bitext& bitext, uint64_t seed, const AlignmentJob& job) {
  const WordPairs pairs(bitext, job.stop);
  const int sweeps =
      std::clamp(kSweepsByRoot / std::sqrt(bitext.size() + 1), kFewestSweeps, kMostSweeps);
  const int warm_up = sweeps / 4;
  std::array<std::vector<Links>, 2> directions;
  std::mutex mutex;
  parallel_for(2, job.threads, [&](size_t direction, size_t) {
    Sampler sampler(bitext, pairs, direction, seed);
    for (int sweep = -2 * warm_up; sweep < sweeps; ++sweep) {
      job.stop.check();
      sampler.sweep(sweep < -warm_up ? Stage::kWords
                    : sweep < 0      ? Stage::kJumps
                                     : Stage::kFertilities,
                    sweep >= sweeps / 2);
      const std::lock_guard lock(mutex);
      job.advance(0.5 / (2 * warm_up + sweeps));
    }
    directions[direction] = sampler.best_links();
  });
  std::vector<Links> links(bitext.size());
  job.for_each_pair(bitext, [&](size_t pair, size_t) {
    links[pair] = grow_diag_final_and(directions[0][pair], directions[1][pair],
                                      bitext.source(pair).size(), bitext.target(pair).size());
  });
  return links;
}

}  // namespace jointdec
