// A small feed-forward network that says what a source unit becomes, given the units around it
// (the source window of Devlin et al. 2014). A rule sees no context beyond its own edges, and the
// language model sees only the target, so this is what tells a short vowel from a long one by the
// consonants that follow it.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "features/key.h"

namespace jointdec {

// An outcome is the run of target units that are linked to one source unit. This one is empty,
// and `extend` adds a unit to it.
inline constexpr Key kEmptyOutcome = 0;
// Stands for all the outcomes that a unit had too seldom in training to be learnt.
inline constexpr Key kOtherOutcome = 1;

struct ContextNetwork {
  static constexpr size_t kHidden = 64;
  using Layer = std::array<float, kHidden>;

  struct Outcome {
    Key key;
    float bias;
    Layer weights;
  };
  struct Unit {
    bool ends_word = false;  // as a space or a comma does among letters
    bool is_vowel = false;
    std::vector<Outcome> outcomes;  // the first is kOtherOutcome; none if there is no choice
  };
  // The inputs of one position. They are the units of its window one by one, the n-grams near it,
  // the pattern of vowels around it, and the words of which it and its neighbours are part.
  class Inputs {
   public:
    Inputs(const ContextNetwork& network, std::vector<Key> units);
    std::span<const Key> at(size_t position);

   private:
    int window_;
    std::vector<Key> units_, inputs_;
    std::vector<Key> words_;  // with one for the edge at either end
    struct Position {
      uint32_t word, offset, syllable;  // the last counts the runs of vowels so far in its word
      bool is_letter, is_vowel;
    };
    std::vector<Position> positions_;
    std::vector<uint32_t> syllables_;  // of each word
  };

  // Null for a unit that training did not see.
  const Unit* find_unit(Key key) const {
    const uint32_t id = unit_ids.find(key);
    return id == HashIndex::kAbsent ? nullptr : &units[id];
  }
  Layer hidden(std::span<const Key> inputs) const;
  // For each of the unit's outcomes, the log probability given this hidden layer.
  static void log_probabilities(const Unit& unit, const Layer& hidden, std::vector<float>& out);

  int window = 0;  // how many units on either side are inputs
  HashIndex unit_ids, input_ids;
  std::vector<Key> unit_keys, input_keys;
  std::vector<Unit> units;
  std::vector<Layer> embeddings;  // by input; the hidden layer is their sum, cut off at 0
};

// Networks that differ in their random draws. The mean of their log probabilities counts.
struct ContextEnsemble {
  std::vector<ContextNetwork> networks;
};

std::string write_context_ensemble(const ContextEnsemble& ensemble);
// Throws Error, which names the file, if the bytes are damaged.
ContextEnsemble read_context_ensemble(std::string_view bytes, const std::string& name);

}  // namespace jointdec
