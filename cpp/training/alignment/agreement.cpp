#include "training/alignment/agreement.h"

#include "training/alignment/hmm.h"
#include "training/alignment/word_pairs.h"

namespace jointdec {
namespace {

// These were chosen by BLEU on French-Bambara and Cherokee-English development sets.
constexpr int kRoundsByPosition = 4, kRoundsByJumps = 4;
constexpr double kNullShare = 0.15, kTension = 2;
// What is added to the count of every pair of words, and to that of a word with itself.
constexpr double kSmoothing = 0.0005, kSameWord = 1;

// Direction 0 generates the target from the source, and direction 1 the reverse.
class AgreementModel {
 public:
  AgreementModel(const Bitext& bitext, const AlignmentJob& job)
      : bitext_(bitext), job_(job), pairs_(bitext, job.stop), workers_(job.threads) {
    for (int direction : {0, 1}) {
      for (int jump = -Hmm::kLongestJump; jump <= Hmm::kLongestJump; ++jump) {
        jumps_[direction][jump + Hmm::kLongestJump] = 0.05 + std::pow(0.5, std::abs(jump - 1));
      }
      null_emissions_[direction].assign(bitext.vocabulary_size(), 1);
    }
  }

  void train_round(bool by_jumps) {
    const size_t words = bitext_.vocabulary_size(), buckets = Hmm::Jumps().size();
    ExpectedCounts links(pairs_.slots.size()), nulls(2 * words), jumps(2 * buckets);
    job_.for_each_pair(bitext_, [&](size_t pair, size_t worker) {
      Worker& found = infer(pair, by_jumps, workers_[worker]);
      const auto source = bitext_.source(pair), target = bitext_.target(pair);
      found.unlinked.assign(target.size(), 1);
      for (size_t i = 0; i < source.size(); ++i) {
        float unlinked = 1;
        for (size_t j = 0; j < target.size(); ++j) {
          const float forward = found.hmms[0].posterior(i, j), back = found.hmms[1].posterior(j, i);
          links.add(found.ids[i * target.size() + j], forward * back);
          found.unlinked[j] -= forward * back, unlinked -= forward * back;
        }
        nulls.add(words + source[i], std::max(unlinked, 0.f));
      }
      for (size_t j = 0; j < target.size(); ++j) {
        nulls.add(target[j], std::max(found.unlinked[j], 0.f));
      }
      for (size_t at = 0; by_jumps && at < 2 * buckets; ++at) {
        jumps.add(at, found.jump_counts[at / buckets][at % buckets]);
      }
    });

    for (int direction : {0, 1}) {
      estimate_emissions(direction, links);
      double total = 0;
      for (size_t word = 0; word < words; ++word) total += nulls[direction * words + word] + 1e-3;
      for (size_t word = 0; word < words; ++word) {
        null_emissions_[direction][word] = (nulls[direction * words + word] + 1e-3) / total;
      }
      for (size_t at = 0; by_jumps && at < buckets; ++at) {
        jumps_[direction][at] = jumps[direction * buckets + at] + 1;
      }
    }
  }

  std::vector<Links> links(double threshold) {
    std::vector<Links> links(bitext_.size());
    job_.for_each_pair(bitext_, [&](size_t pair, size_t worker) {
      const auto& hmms = infer(pair, true, workers_[worker]).hmms;
      for (uint32_t i = 0; i < bitext_.source(pair).size(); ++i) {
        for (uint32_t j = 0; j < bitext_.target(pair).size(); ++j) {
          if (hmms[0].posterior(i, j) + hmms[1].posterior(j, i) >= 2 * threshold) {
            links[pair].push_back({i, j});
          }
        }
      }
    });
    return links;
  }

 private:
  struct Worker {
    std::array<Hmm, 2> hmms;
    std::array<Hmm::Jumps, 2> jump_counts;
    std::vector<size_t> ids;  // of the word pairs, by source and then target position
    std::vector<float> unlinked;
  };

  Worker& infer(size_t pair, bool by_jumps, Worker& worker) const {
    const auto source = bitext_.source(pair), target = bitext_.target(pair);
    auto& [forward, back] = worker.hmms;
    forward.start(source.size(), target.size());
    back.start(target.size(), source.size());
    worker.ids.clear();
    for (WordId from : source) {
      for (WordId to : target) pairs_.prefetch(from, to);
    }
    for (WordId from : source) {
      for (WordId to : target) worker.ids.push_back(pairs_.id(from, to));
    }
    for (size_t i = 0; i < source.size(); ++i) {
      for (size_t j = 0; j < target.size(); ++j) {
        const auto& both = pairs_.slots[worker.ids[i * target.size() + j]].emissions;
        forward.emission(i, j) = both[0], back.emission(j, i) = both[1];
      }
      back.null_emission(i) = null_emissions_[1][source[i]];
    }
    for (size_t j = 0; j < target.size(); ++j) {
      forward.null_emission(j) = null_emissions_[0][target[j]];
    }
    for (int direction : {0, 1}) {
      Hmm& hmm = worker.hmms[direction];
      if (by_jumps) {
        hmm.infer_by_jumps(kNullShare, jumps_[direction], worker.jump_counts[direction]);
      } else {
        hmm.infer_by_position(kNullShare, kTension);
      }
    }
    return worker;
  }

  void estimate_emissions(int direction, const ExpectedCounts& links) {
    auto count = [&](size_t id, auto words) {
      return links[id] + (words[0] == words[1] ? kSameWord : 0);
    };
    std::vector<double> totals(bitext_.vocabulary_size(), kSmoothing * bitext_.vocabulary_size());
    pairs_.for_each([&](size_t id, auto words) { totals[words[direction]] += count(id, words); });
    pairs_.for_each([&](size_t id, auto words) {
      pairs_.slots[id].emissions[direction] =
          (count(id, words) + kSmoothing) / totals[words[direction]];
    });
  }

  const Bitext& bitext_;
  const AlignmentJob& job_;
  WordPairs pairs_;
  std::array<std::vector<float>, 2> null_emissions_;  // by direction, then generated word
  std::array<Hmm::Jumps, 2> jumps_;
  std::vector<Worker> workers_;
};

}  // namespace

std::vector<Links> align_by_agreement(const Bitext& bitext, double threshold,
                                      const AlignmentJob& job) {
  AgreementModel model(bitext, job);
  const int rounds = kRoundsByPosition + kRoundsByJumps;
  for (int round = 0; round < rounds; ++round) {
    model.train_round(round >= kRoundsByPosition);
    job.advance(1.0 / rounds);
  }
  return model.links(threshold);
}

}  // namespace jointdec
