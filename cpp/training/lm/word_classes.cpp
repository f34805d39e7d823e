#include "training/lm/word_classes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/hash_index.h"

namespace jointdec {
namespace {

constexpr int kMaxSweeps = 12;
constexpr size_t kSettled = 300;  // a sweep that moves under one word in this many is the last
constexpr uint32_t kTabulatedCounts = 1 << 18;

struct Neighbour {
  uint32_t id, count;  // of a word or a class
};
using Neighbours = std::vector<Neighbour>;

// The bigrams of the text, seen from their first or their second word.
struct Direction {
  std::vector<Neighbours> of_word;  // less the word itself
  std::vector<uint32_t> counts;     // by the neighbour's class, then by the word's
  Neighbours classes;               // beside the word that is being moved
};

class Exchange {
 public:
  // The class `class_count` holds <s> and </s> alone.
  Exchange(const LmText& text, uint32_t class_count)
      : width_(class_count + 1),
        class_of_(text.vocabulary().size(), class_count),
        repeats_(class_of_.size()),
        sizes_(width_),
        tally_(width_),
        gains_(class_count),
        tabulated_(kTabulatedCounts) {
    for (uint32_t n = 1; n < kTabulatedCounts; ++n) tabulated_[n] = n * std::log(n);
    list_words(text, class_count);
    list_bigrams(text.ids());
  }

  // Gives how many words moved.
  size_t sweep(const Stop& stop) {
    size_t moved = 0;
    for (ClassMember& member : members) {
      stop.check();
      for (Direction& direction : directions_) gather(direction, member.word);
      count_in_class(member, -1);
      const uint32_t best = best_class(member);
      moved += best != member.word_class;
      class_of_[member.word] = member.word_class = best;
      count_in_class(member, 1);
    }
    return moved;
  }

  std::vector<ClassMember> members;

 private:
  // The commonest words start in classes of their own, and all others share the last.
  void list_words(const LmText& text, uint32_t class_count) {
    std::vector<uint32_t> counts(class_of_.size());
    for (WordId word : text.ids()) ++counts[word];
    counts[LmText::kBegin] = counts[LmText::kEnd] = 0;
    for (WordId word = 0; word < counts.size(); ++word) {
      if (counts[word] > 0) members.push_back({word, 0, counts[word]});
    }
    std::ranges::stable_sort(members, std::greater(), &ClassMember::count);
    for (uint32_t rank = 0; ClassMember& member : members) {
      class_of_[member.word] = member.word_class = std::min(rank++, class_count - 1);
      sizes_[member.word_class] += member.count;
    }
  }

  void list_bigrams(const std::vector<WordId>& ids) {
    for (Direction& direction : directions_) {
      direction.of_word.resize(class_of_.size());
      direction.counts.resize(width_ * width_);
    }
    auto& [forward, backward] = directions_;
    HashIndex index;
    std::vector<std::pair<WordId, Neighbour>> bigrams;
    for (size_t at = 1; at < ids.size(); ++at) {
      if (ids[at] == LmText::kBegin) continue;
      const uint64_t key = mix_bits((uint64_t{ids[at - 1]} << 32 | ids[at]) + 1);
      const uint32_t bigram = index.insert(key, bigrams.size());
      if (bigram == bigrams.size()) bigrams.push_back({ids[at - 1], {ids[at], 0}});
      ++bigrams[bigram].second.count;
    }
    for (const auto& [first, neighbour] : bigrams) {
      const auto [second, count] = neighbour;
      forward.counts[class_of_[second] * width_ + class_of_[first]] += count;
      backward.counts[class_of_[first] * width_ + class_of_[second]] += count;
      if (first == second) {
        repeats_[first] = count;
      } else {
        forward.of_word[first].push_back(neighbour);
        backward.of_word[second].push_back({first, count});
      }
    }
  }

  void gather(Direction& direction, WordId word) {
    direction.classes.clear();
    for (const auto [other, count] : direction.of_word[word]) {
      if (tally_[class_of_[other]] == 0) direction.classes.push_back({class_of_[other], 0});
      tally_[class_of_[other]] += count;
    }
    for (auto& [id, count] : direction.classes) count = std::exchange(tally_[id], 0);
  }

  void count_in_class(const ClassMember& member, int sign) {
    const uint32_t own = member.word_class;
    for (int side : {0, 1}) {
      for (const auto [other, count] : directions_[side].classes) {
        directions_[side].counts[other * width_ + own] += sign * count;
        directions_[!side].counts[own * width_ + other] += sign * count;
      }
      directions_[side].counts[own * width_ + own] += sign * repeats_[member.word];
    }
    sizes_[own] += sign * member.count;
  }

  // The log likelihood is Σ n ln n over the pairs of classes, less twice that over the classes.
  uint32_t best_class(const ClassMember& member) {
    std::ranges::fill(gains_, 0);
    for (const Direction& direction : directions_) {
      for (const auto [other, count] : direction.classes) {
        const uint32_t* counts = &direction.counts[other * width_];
        for (uint32_t own = 0; own < gains_.size(); ++own) {
          if (own != other) gains_[own] += growth(counts[own], count);
        }
        tally_[other] += count;
      }
    }
    for (uint32_t own = 0; own < gains_.size(); ++own) {
      const uint32_t within = tally_[own] + repeats_[member.word];
      gains_[own] += growth(directions_[0].counts[own * width_ + own], within) -
                     2 * growth(sizes_[own], member.count);
    }
    std::ranges::fill(tally_, 0);
    return std::ranges::max_element(gains_) - gains_.begin();
  }

  double n_log_n(uint32_t n) const {
    return n < kTabulatedCounts ? tabulated_[n] : n * std::log(n);
  }
  double growth(uint32_t n, uint32_t more) const { return n_log_n(n + more) - n_log_n(n); }

  const size_t width_;
  std::vector<uint32_t> class_of_, repeats_;  // by word
  std::vector<uint32_t> sizes_, tally_;       // by class
  std::vector<double> gains_, tabulated_;
  Direction directions_[2];
};

}  // namespace

std::vector<ClassMember> find_word_classes(const LmText& text, uint32_t class_count,
                                           const Stop& stop) {
  Exchange exchange(text, class_count);
  for (int sweep = 0; sweep < kMaxSweeps; ++sweep) {
    if (exchange.sweep(stop) * kSettled < exchange.members.size()) break;
  }
  return std::move(exchange.members);
}

}  // namespace jointdec
