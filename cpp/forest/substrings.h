#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "grammar/vocabulary.h"

namespace jointdec {

// All substrings of a few strings, as a suffix automaton (Blumer et al. 1985). Its size is linear
// in the strings' total length, and equal substrings are one, wherever they occur.
class Substrings {
 public:
  static constexpr size_t kMaxStrings = 64;  // one bit for each in `owners`

  // The strings' distinct words are numbered densely. Each string is framed by kBegin and kEnd.
  using Letter = uint32_t;
  static constexpr Letter kNoLetter = 0, kBegin = 1, kEnd = 2;

  // The default is the empty string. Two are equal if both of their fields are.
  struct Substring {
    uint32_t state = 0, length = 0;
  };

  // All words must have ids below `vocabulary_size`.
  Substrings(std::span<const std::vector<WordId>> strings, size_t vocabulary_size);

  size_t letter_count() const { return from_start_.size(); }
  // kNoLetter for a word that no string has.
  Letter letter(WordId word) const { return letters_[word]; }
  std::span<const Letter> spell(Substring part) const {
    return {text_.data() + states_[part.state].end - part.length, part.length};
  }
  // A bit for each of the strings in which the substring occurs.
  uint64_t owners(Substring part) const { return states_[part.state].owners; }

  // The substring followed by the letters, if some string has that.
  std::optional<Substring> extend(Substring part, std::span<const Letter> letters) const {
    for (Letter letter : letters) {
      if ((part.state = follow(part.state, letter)) == 0) return std::nullopt;
    }
    part.length += letters.size();
    return part;
  }

  // Calls visit(letter, the longer substring) for each letter that follows a non-empty substring.
  template <class Visit>
  void for_each_extension(Substring part, Visit visit) const {
    for (const Arc* arc = &states_[part.state].arc;; arc = &more_arcs_[arc->next]) {
      if (arc->target != 0) visit(arc->letter, Substring{arc->target, part.length + 1});
      if (arc->next == 0) return;
    }
  }

 private:
  // No arc leads to the start state, 0, so that target means that there is no arc.
  struct Arc {
    Letter letter = kNoLetter;
    uint32_t target = 0;
    uint32_t next = 0;  // the state's next arc in more_arcs_, or 0
  };
  // A state stands for the substrings that end at the same set of positions.
  struct State {
    Arc arc;               // the first one, which is mostly the only one
    uint32_t end = 0;      // one of those positions
    uint32_t longest = 0;  // the length of its longest substring
    uint32_t suffix = 0;   // the state of its substrings' longest suffix that also ends elsewhere
    uint64_t owners = 0;
  };

  uint32_t follow(uint32_t state, Letter letter) const {
    if (state == 0) return from_start_[letter];
    const Arc* arc = &states_[state].arc;
    while (arc->letter != letter && arc->next != 0) arc = &more_arcs_[arc->next];
    return arc->letter == letter ? arc->target : 0;
  }
  void set_arc(uint32_t state, Letter letter, uint32_t target);
  uint32_t append(uint32_t last, Letter letter, uint64_t owner);

  std::vector<Letter> letters_;  // by word
  std::vector<Letter> text_;     // all strings, end to end
  std::vector<State> states_{1};
  std::vector<Arc> more_arcs_{1};
  std::vector<uint32_t> from_start_;  // the start state's arcs, by letter
};

}  // namespace jointdec
