#include "forest/substrings.h"

namespace jointdec {

Substrings::Substrings(std::span<const std::vector<WordId>> strings, size_t vocabulary_size)
    : letters_(vocabulary_size, kNoLetter), from_start_(kEnd + 1) {
  uint32_t last = 0;
  uint64_t owner = 1;
  for (const std::vector<WordId>& string : strings) {
    last = append(last, kBegin, owner);
    for (WordId word : string) {
      if (letters_[word] == kNoLetter) {
        letters_[word] = from_start_.size();
        from_start_.push_back(0);
      }
      last = append(last, letters_[word], owner);
    }
    last = append(last, kEnd, owner);
    owner <<= 1;
  }
}

void Substrings::set_arc(uint32_t state, Letter letter, uint32_t target) {
  if (state == 0) {
    from_start_[letter] = target;
    return;
  }
  Arc* arc = &states_[state].arc;
  while (arc->letter != letter && arc->next != 0) arc = &more_arcs_[arc->next];
  if (arc->letter == letter || arc->target == 0) {
    arc->letter = letter;
    arc->target = target;
  } else {
    arc->next = more_arcs_.size();
    more_arcs_.push_back({letter, target});
  }
}

// Adds a letter to the text. `last` is the state of the whole text so far; returns the new one.
uint32_t Substrings::append(uint32_t last, Letter letter, uint64_t owner) {
  text_.push_back(letter);
  const uint32_t added = states_.size(), end = text_.size();
  states_.push_back({.arc = {}, .end = end, .longest = end});

  // Each suffix of the old text that this letter never followed now leads to the new state.
  uint32_t state = last, known;
  for (; (known = follow(state, letter)) == 0; state = states_[state].suffix) {
    set_arc(state, letter, added);
    if (state == 0) break;
  }
  // If only the shorter substrings of the state `known` end here, they get a state of their own.
  if (known != 0 && states_[known].longest > states_[state].longest + 1) {
    const uint32_t split = states_.size();
    State copy = states_[known];
    copy.arc = {};
    copy.longest = states_[state].longest + 1;
    states_.push_back(copy);
    for (Arc arc = states_[known].arc;; arc = more_arcs_[arc.next]) {
      set_arc(split, arc.letter, arc.target);
      if (arc.next == 0) break;
    }
    for (; follow(state, letter) == known; state = states_[state].suffix) {
      set_arc(state, letter, split);
    }
    known = states_[known].suffix = split;
  }
  states_[added].suffix = known;

  // The string has all suffixes of the text. A state's suffix has every owner that the state has.
  for (state = added; !(states_[state].owners & owner); state = states_[state].suffix) {
    states_[state].owners |= owner;
  }
  return added;
}

}  // namespace jointdec
