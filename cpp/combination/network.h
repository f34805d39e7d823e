// Confusion networks over several systems' translations of one sentence (Rosti et al. 2007).
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/stop.h"
#include "grammar/vocabulary.h"

namespace jointdec::combination {

inline constexpr size_t kMaxSystems = 32;
inline constexpr size_t kMaxSlots = 5000;

// None of these is a word of a vocabulary.
inline constexpr WordId kNull = Vocabulary::kAbsent;
inline constexpr WordId kBoundary = kNull - 1;

struct Arc {
  WordId word;
  uint32_t translations = 0;   // how many take this arc
  uint32_t first_choices = 0;  // a bit for each system whose best translation is among them
  std::vector<double> votes;   // for each system, the confidence of its translations among them
};

// A path takes one arc of each slot, and so does each translation that was aligned.
using Slot = std::vector<Arc>;

struct Network {
  size_t skeleton;  // the system whose best translation gave the word order
  std::vector<Slot> slots;
  double edits = 0;  // of the alignments, weighted by confidence, as a mean over the systems
};

// Each system's distinct translations, best first. A system that failed has none.
using Lists = std::vector<std::vector<std::string>>;

// All that the search needs of a sentence. None of it depends on the weights.
class Sentence {
 public:
  Sentence(const Lists& lists, const Stop& stop);

  size_t system_count() const { return system_count_; }
  const Vocabulary& vocabulary() const { return vocabulary_; }
  // One for each system that has a translation.
  const std::vector<Network>& networks() const { return networks_; }

  // For each system, the confidence of its translations that hold the n-gram, or null if none
  // does. A sentence has kBoundary at both ends, and a bigram is asked for with kNull first.
  const double* ngram_votes(WordId first, WordId second, WordId third) const;

 private:
  void count_ngrams(const std::vector<WordId>& words, size_t system, double confidence);

  size_t system_count_;
  Vocabulary vocabulary_;
  std::vector<Network> networks_;
  std::unordered_map<uint64_t, uint32_t> ngram_rows_;
  std::vector<double> ngram_votes_;
};

}  // namespace jointdec::combination
