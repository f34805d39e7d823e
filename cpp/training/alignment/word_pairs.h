#pragma once

#include <array>
#include <utility>

#include "training/alignment/bitext.h"

namespace jointdec {

// The pairs of words that meet in a sentence pair. They are most of the aligner's memory, so each
// source word has a hash table of just the size that its target words need.
class WordPairs {
 public:
  struct Slot {
    WordId target = Vocabulary::kAbsent;
    std::array<float, 2> emissions;  // by direction
  };

  WordPairs(const Bitext& bitext, const Stop& stop) {
    std::vector<std::vector<uint32_t>> pairs_with(bitext.vocabulary_size());
    for (uint32_t pair = 0; pair < bitext.size(); ++pair) {
      for (WordId source : bitext.source(pair)) {
        std::vector<uint32_t>& list = pairs_with[source];
        if (list.empty() || list.back() != pair) list.push_back(pair);
      }
    }
    auto for_each_word_pair = [&](auto visit) {
      std::vector<WordId> last_met(bitext.vocabulary_size(), Vocabulary::kAbsent);
      for (WordId source = 0; source < pairs_with.size(); ++source) {
        stop.check();
        for (uint32_t pair : pairs_with[source]) {
          for (WordId target : bitext.target(pair)) {
            if (std::exchange(last_met[target], source) != source) visit(source, target);
          }
        }
      }
    };
    starts_.resize(pairs_with.size() + 1);
    for_each_word_pair([&](WordId source, WordId) { ++starts_[source + 1]; });
    for (size_t at = 1; at < starts_.size(); ++at) {
      starts_[at] += starts_[at - 1] + (starts_[at] + 1) / 2;
    }
    slots.resize(starts_.back());
    for_each_word_pair([&](WordId source, WordId target) {
      const float start = source == target ? 10 : 1;
      slots[find(source, target, Vocabulary::kAbsent)] = {target, {start, start}};
    });
  }

  void prefetch(WordId source, WordId target) const {
    __builtin_prefetch(&slots[home(source, target)]);
  }
  // The two words must have met.
  size_t id(WordId source, WordId target) const { return find(source, target, target); }

  // Calls visit(id, words) for each pair, with the source's word first.
  template <class Visit>
  void for_each(Visit visit) const {
    for (WordId source = 0; source + 1 < starts_.size(); ++source) {
      for (size_t id = starts_[source]; id < starts_[source + 1]; ++id) {
        if (slots[id].target != Vocabulary::kAbsent)
          visit(id, std::array{source, slots[id].target});
      }
    }
  }

  std::vector<Slot> slots;

 private:
  size_t home(WordId source, WordId target) const {
    const uint32_t hash = target * 0x9e3779b1u;
    return starts_[source] + (hash * (starts_[source + 1] - starts_[source]) >> 32);
  }
  size_t find(WordId source, WordId target, WordId held) const {
    size_t at = home(source, target);
    while (slots[at].target != held) at = at + 1 < starts_[source + 1] ? at + 1 : starts_[source];
    return at;
  }

  std::vector<size_t> starts_;  // of each source word's slots
};

}  // namespace jointdec
