#include "combination/network.h"

#include <algorithm>
#include <bit>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "base/hash_index.h"
#include "base/tokens.h"
#include "combination/alignment.h"

namespace jointdec::combination {
namespace {

struct Translation {
  size_t system, rank;
  double confidence;
  std::vector<WordId> words;
};

// By rank, then system. Confidence falls as 1 / (1 + rank), and sums to 1 for each system.
std::vector<Translation> read_lists(const Lists& lists, Vocabulary& vocabulary) {
  std::vector<Translation> translations;
  std::vector<std::string_view> words;
  for (size_t system = 0; system < lists.size(); ++system) {
    double total = 0;
    for (size_t rank = 0; rank < lists[system].size(); ++rank) total += 1.0 / (1 + rank);
    for (size_t rank = 0; rank < lists[system].size(); ++rank) {
      translations.push_back({system, rank, 1 / (total * (1 + rank)), {}});
      split_words(lists[system][rank], words);
      for (std::string_view word : words) translations.back().words.push_back(vocabulary.add(word));
    }
  }
  std::ranges::stable_sort(translations, {}, &Translation::rank);
  return translations;
}

void add_vote(Arc& arc, const Translation& translation) {
  ++arc.translations;
  arc.votes[translation.system] += translation.confidence;
  if (translation.rank == 0) arc.first_choices |= 1u << translation.system;
}

// Each translation is aligned to the network of all those before it (Rosti et al. 2008), so that
// words which the skeleton lacks still meet in one slot.
class NetworkBuilder {
 public:
  NetworkBuilder(size_t skeleton, size_t systems)
      : network_{skeleton, {}}, everyone_{kNull, 0, 0, std::vector<double>(systems)} {}

  void add(const Translation& translation, std::span<const uint32_t> stems, const Stop& stop) {
    const Alignment alignment = align(translation.words, network_.slots, stems, stop);
    if (alignment.steps.size() > kMaxSlots) {
      throw LimitError(concat("the confusion network outgrew the limit of ", kMaxSlots, " slots"),
                       "combine fewer translations");
    }
    std::vector<Slot> slots;
    auto old_slot = network_.slots.begin();
    for (const auto [word, is_insertion] : alignment.steps) {
      Slot& slot = slots.emplace_back();
      if (!is_insertion) {
        slot = std::move(*old_slot++);
      } else if (everyone_.translations > 0) {
        slot.push_back(everyone_);
      }
      auto arc = std::ranges::find(slot, word, &Arc::word);
      if (arc == slot.end()) {
        arc = slot.insert(arc, {word, 0, 0, std::vector<double>(everyone_.votes.size())});
      }
      add_vote(*arc, translation);
    }
    network_.slots = std::move(slots);
    if (everyone_.translations > 0) network_.edits += translation.confidence * alignment.edits;
    add_vote(everyone_, translation);
  }

  Network finish() && {
    network_.edits /= std::popcount(everyone_.first_choices);
    return std::move(network_);
  }

 private:
  Network network_;
  Arc everyone_;  // the null arc of a new slot, which all earlier translations take
};

uint64_t ngram_key(WordId first, WordId second, WordId third) {
  return mix_bits(mix_bits(uint64_t{first} << 32 | second) + third);
}

}  // namespace

Sentence::Sentence(const Lists& lists, const Stop& stop) : system_count_(lists.size()) {
  if (lists.size() > kMaxSystems) throw Error("at most ", kMaxSystems, " systems can be combined");
  const std::vector<Translation> translations = read_lists(lists, vocabulary_);
  const std::vector<uint32_t> stems = number_stems(vocabulary_);
  for (const Translation& skeleton : translations) {
    count_ngrams(skeleton.words, skeleton.system, skeleton.confidence);
    if (skeleton.rank > 0) continue;
    NetworkBuilder builder(skeleton.system, system_count_);
    builder.add(skeleton, stems, stop);
    for (const Translation& other : translations) {
      if (&other != &skeleton) builder.add(other, stems, stop);
    }
    networks_.push_back(std::move(builder).finish());
  }
}

void Sentence::count_ngrams(const std::vector<WordId>& words, size_t system, double confidence) {
  std::unordered_set<uint64_t> keys;
  WordId first = kBoundary, second = kBoundary;
  for (size_t i = 0; i <= words.size(); ++i) {
    const WordId third = i < words.size() ? words[i] : kBoundary;
    keys.insert({ngram_key(kNull, second, third), ngram_key(first, second, third)});
    first = std::exchange(second, third);
  }
  for (uint64_t key : keys) {
    const auto [row, is_new] = ngram_rows_.emplace(key, ngram_votes_.size());
    if (is_new) ngram_votes_.resize(ngram_votes_.size() + system_count_);
    ngram_votes_[row->second + system] += confidence;
  }
}

const double* Sentence::ngram_votes(WordId first, WordId second, WordId third) const {
  const auto row = ngram_rows_.find(ngram_key(first, second, third));
  return row == ngram_rows_.end() ? nullptr : &ngram_votes_[row->second];
}

}  // namespace jointdec::combination
