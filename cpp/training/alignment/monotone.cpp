#include "training/alignment/monotone.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/hash_index.h"

namespace jointdec {
namespace {

constexpr int kRounds = 6;
// Mining first takes all seeds for spellings, then weighs them, and at last weighs all pairs.
constexpr int kPlainRounds = 2, kSeedRounds = 10, kMiningRounds = 3;
constexpr double kPriorLogOdds = -3;  // that a pair which is no seed is a spelling
constexpr ptrdiff_t kBand = 6;        // how far from the diagonal a path may stray, at least
constexpr size_t kMostRun = 8;
// EM would rather let one character write a whole syllable and its neighbours nothing. Each unit
// that a run has more or fewer than is usual costs this factor.
constexpr double kLengthPenalty = 0.2;
constexpr double kSameUnit = 20;     // how many times likelier a copy is at the start
constexpr double kSmoothing = 1e-6;  // what is added to the count of every run

// The ways through one pair. A cell (i, j) says that i source characters have written j units.
class Lattice {
 public:
  struct Arc {
    uint32_t from, to;    // cells
    uint32_t source;      // a position
    uint32_t begin, end;  // the run
    uint64_t key;         // of the character and its run
  };

  void build(std::span<const WordId> source, std::span<const WordId> target, size_t longest_run) {
    const ptrdiff_t n = source.size(), m = target.size(), run = longest_run;
    const ptrdiff_t band = kBand + std::abs(n - m) * std::min(n, m) / std::max(n, m) / 4;
    auto low = [&](ptrdiff_t i) {
      return std::max({ptrdiff_t{0}, i * m / n - band, m - (n - i) * run});
    };
    auto high = [&](ptrdiff_t i) { return std::min({m, i * m / n + band, i * run}); };
    arcs.clear();
    cells = m <= n * run;
    for (ptrdiff_t i = 0, row = 0; cells > 0 && i < n; ++i) {
      const ptrdiff_t next_row = cells, first = low(i), next_first = low(i + 1), last = high(i + 1);
      for (ptrdiff_t j = first, end = high(i); j <= end; ++j) {
        uint64_t key = mix_bits(source[i] + 1);
        for (ptrdiff_t to = j; to <= std::min(j + run, last); ++to) {
          if (to > j) key = mix_bits(key * 31 + target[to - 1] + 1);
          if (to < next_first) continue;
          arcs.push_back({uint32_t(row + j - first), uint32_t(next_row + to - next_first),
                          uint32_t(i), uint32_t(j), uint32_t(to), key});
        }
      }
      row = next_row;
      cells += last - next_first + 1;
    }
  }

  std::vector<Arc> arcs;  // by source position
  size_t cells = 0;       // the first is the start, and the last the end
};

class MonotoneModel {
 public:
  MonotoneModel(const Bitext& bitext, size_t max_runs, size_t spare_units, const AlignmentJob& job)
      : bitext_(bitext), job_(job), workers_(job.threads) {
    double sources = 1, targets = 1;
    for (size_t pair = 0; pair < bitext.size(); ++pair) {
      sources += bitext.source(pair).size(), targets += bitext.target(pair).size();
    }
    const double usual = std::max(1.0, std::round(targets / sources));
    longest_run_ = std::min<size_t>(kMostRun, 2 * usual + spare_units);
    auto prior_of = [&](double length) {
      return std::pow(kLengthPenalty, std::abs(length - usual) / usual);
    };
    for (size_t length = 0; length <= kMostRun; ++length) {
      runs_.push_back({0, prior_of(length), prior_of(length) * kSmoothing});
    }
    Lattice& lattice = workers_[0].lattice;
    for (size_t pair = 0; pair < bitext.size() && runs_.size() < max_runs; ++pair) {
      job.stop.check();
      const auto source = bitext.source(pair), target = bitext.target(pair);
      if (source.empty() || target.empty()) continue;
      lattice.build(source, target, longest_run_);
      for (const Lattice::Arc& arc : lattice.arcs) {
        if (index_.insert(arc.key, runs_.size()) < runs_.size()) continue;
        const size_t length = arc.end - arc.begin;
        const double prior = prior_of(length);
        const bool is_copy = length == 1 && source[arc.source] == target[arc.begin];
        runs_.push_back({source[arc.source], prior, prior * (is_copy ? kSameUnit : 1)});
      }
    }
  }

  // It learns from the first `pairs`. `share(pair, worker)` says how much each of them counts.
  template <class Share>
  void train_round(size_t pairs, Share share) {
    ExpectedCounts counts(runs_.size());
    job_.for_each_pair(bitext_, [&](size_t pair, size_t index) {
      Worker& worker = workers_[index];
      if (pair >= pairs || !pass_forward(pair, worker, std::plus())) return;
      worker.backward.assign(worker.lattice.cells, 0);
      worker.backward.back() = share(pair, worker) / worker.forward.back();
      for (size_t at = worker.ids.size(); at-- > 0;) {
        const Lattice::Arc& arc = worker.lattice.arcs[at];
        const double rest =
            runs_[worker.ids[at]].weight * worker.scales[arc.source] * worker.backward[arc.to];
        worker.backward[arc.from] += rest;
        counts.add(worker.ids[at], worker.forward[arc.from] * rest);
      }
    });
    std::vector<double> totals(bitext_.vocabulary_size(), 1e-3);
    for (size_t id = kFirstLearnt; id < runs_.size(); ++id) {
      totals[runs_[id].source] += counts[id];
    }
    for (size_t id = kFirstLearnt; id < runs_.size(); ++id) {
      Run& run = runs_[id];
      run.weight = run.prior * (counts[id] + kSmoothing) / totals[run.source];
    }
  }

  // The penalties for length make a character's weights add up to less than 1. This undoes that.
  void normalise() {
    std::vector<double> totals(bitext_.vocabulary_size(), 1e-9);
    const auto learnt = std::span(runs_).subspan(kFirstLearnt);
    for (const Run& run : learnt) totals[run.source] += run.weight;
    for (Run& run : learnt) run.weight /= totals[run.source];
  }

  std::vector<Links> links() {
    std::vector<Links> links(bitext_.size());
    job_.for_each_pair(bitext_, [&](size_t pair, size_t index) {
      Worker& worker = workers_[index];
      if (!pass_forward(pair, worker, [](double a, double b) { return std::max(a, b); })) return;
      // Of equal paths, the one that writes early wins, so that `tt` always drops its second `t`.
      size_t cell = worker.lattice.cells - 1;
      for (size_t at = worker.ids.size(); at-- > 0;) {
        const Lattice::Arc& arc = worker.lattice.arcs[at];
        const double through =
            worker.forward[arc.from] * runs_[worker.ids[at]].weight * worker.scales[arc.source];
        if (arc.to != cell || through < worker.forward[cell] * (1 - 1e-9)) continue;
        for (uint32_t unit = arc.end; unit-- > arc.begin;)
          links[pair].push_back({arc.source, unit});
        cell = arc.from;
      }
      std::ranges::reverse(links[pair]);
    });
    return links;
  }

 private:
  // The runs before this one stand, by length, for all those that are not learnt.
  static constexpr size_t kFirstLearnt = kMostRun + 1;

  struct Run {
    WordId source;
    double prior, weight;
  };
  struct Worker {
    Lattice lattice;
    std::vector<uint32_t> ids;  // of each arc's run
    std::vector<double> forward, backward;
    std::vector<double> scales;  // by source position; they keep long lines from underflowing

    double log_probability() const {
      double sum = std::log(forward.back());
      for (double scale : scales) sum -= std::log(scale);
      return sum;
    }
  };

  // Gives false if no path leads through the pair.
  template <class Combine>
  bool pass_forward(size_t pair, Worker& worker, Combine combine) const {
    worker.lattice.build(bitext_.source(pair), bitext_.target(pair), longest_run_);
    const std::vector<Lattice::Arc>& arcs = worker.lattice.arcs;
    if (arcs.empty()) return false;
    worker.ids.clear();
    worker.scales.clear();
    worker.forward.assign(worker.lattice.cells, 0);
    worker.forward[0] = 1;
    for (size_t at = 0; at < arcs.size();) {
      uint32_t first = UINT32_MAX, last = 0;
      for (; at < arcs.size() && arcs[at].source == worker.scales.size(); ++at) {
        const uint32_t id = index_.find(arcs[at].key);
        worker.ids.push_back(id == HashIndex::kAbsent ? arcs[at].end - arcs[at].begin : id);
        double& to = worker.forward[arcs[at].to];
        to = combine(to, worker.forward[arcs[at].from] * runs_[worker.ids.back()].weight);
        first = std::min(first, arcs[at].to), last = std::max(last, arcs[at].to);
      }
      if (first > last) return false;
      const auto row = std::span(worker.forward).subspan(first, last - first + 1);
      const double most = std::ranges::max(row);
      if (most < 1e-200) return false;
      worker.scales.push_back(1 / most);
      for (double& value : row) value *= worker.scales.back();
    }
    return worker.forward.back() > 0;
  }

  const Bitext& bitext_;
  const AlignmentJob& job_;
  size_t longest_run_;
  HashIndex index_;
  std::vector<Run> runs_;
  std::vector<Worker> workers_;
};

// For each pair, the log probability of its target as a word that has nothing to do with its
// source. It comes from bigrams, since runs would beat single units merely by being common
// syllables.
std::vector<double> unrelated_log_probabilities(const Bitext& bitext) {
  const WordId edge = bitext.vocabulary_size();
  auto for_each_bigram = [&](auto visit) {
    for (size_t pair = 0; pair < bitext.size(); ++pair) {
      uint64_t last = edge;
      for (WordId unit : bitext.target(pair)) visit(pair, std::exchange(last, unit), unit);
      visit(pair, last, edge);
    }
  };
  std::vector<double> units(edge + 1), found(bitext.size());
  std::unordered_map<uint64_t, double> bigrams;
  double total = 0;
  for_each_bigram([&](size_t, uint64_t last, WordId unit) {
    ++bigrams[last << 32 | unit], ++units[unit], ++total;
  });
  for_each_bigram([&](size_t pair, uint64_t last, WordId unit) {
    const double elsewhere = bigrams[last << 32 | unit] - 1;
    found[pair] += std::log((elsewhere + units[unit] / total) / units[last]);
  });
  return found;
}

}  // namespace

std::vector<Links> align_monotone(const Bitext& bitext, size_t max_runs, const AlignmentJob& job) {
  MonotoneModel model(bitext, max_runs, 1, job);
  for (int round = 0; round < kRounds; ++round) {
    model.train_round(bitext.size(), [](size_t, const auto&) { return 1.0; });
    job.advance(1.0 / kRounds);
  }
  return model.links();
}

Mined mine_monotone(const Bitext& bitext, size_t seeds, size_t max_runs, const AlignmentJob& job) {
  // A letter of an acronym may be written as its name, which takes more units.
  MonotoneModel model(bitext, max_runs, 2, job);
  const std::vector<double> unrelated = unrelated_log_probabilities(bitext);
  std::vector<double> log_odds(bitext.size(), -HUGE_VAL);
  for (int round = 0; round < kSeedRounds + kMiningRounds; ++round) {
    model.train_round(round < kSeedRounds ? seeds : bitext.size(), [&](size_t pair, auto& worker) {
      if (round < kPlainRounds) return 1.0;
      log_odds[pair] =
          worker.log_probability() - unrelated[pair] + (round < kSeedRounds ? 0 : kPriorLogOdds);
      return 1 / (1 + std::exp(-log_odds[pair]));
    });
    model.normalise();
  }
  return {model.links(), std::move(log_odds)};
}

}  // namespace jointdec
