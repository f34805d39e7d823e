// A feed-forward network that predicts each word of one side of a translation from the window
// around its link on the other side, and from the words before it (Devlin et al. 2014). It also
// predicts the jump to the next word's link, and so is a reordering model that sees words
// (after Setiawan et al. 2015).
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash_index.h"
#include "features/key.h"
#include "features/matrix.h"
#include "grammar/table_rule.h"

namespace jointdec {

struct JointNetwork {
  static constexpr int kWindow = 4;  // on either side of the link
  static constexpr int kHistory = 4;
  // The window, the history, the last jump, and which words near the link are translated already.
  static constexpr size_t kSlots = 2 * kWindow + 1 + kHistory + 2;
  // The first layer is most of the work, so it sees only a few vectors. Each is the sum of a group
  // of slots' embeddings, each of which is first multiplied by its slot's own gates.
  static constexpr std::array<size_t, kSlots> kGroupOfSlot = {0, 0, 0, 0, 1, 2, 2, 2,
                                                              2, 3, 3, 3, 4, 3, 0};
  static constexpr size_t kGroups = std::ranges::max(kGroupOfSlot) + 1;
  static constexpr size_t kEmbedding = 64, kHidden = 192;
  // Jumps are sorted into this many classes, of which one ends the sentence.
  static constexpr size_t kJumps = 32;

  // A token is a row of `embeddings`. Those of words follow these.
  using Token = uint32_t;
  static constexpr Token kBefore = 0, kAfter = 1, kStart = 2, kFirstJump = 3,
                         kFirstCoverage = kFirstJump + kJumps, kFirstWord = kFirstCoverage + 256;

  // The tokens of one language. A rare word shares a token with those that end as it does.
  struct Lexicon {
    static Key ending_of(std::string_view word);
    static constexpr Key kAnyWord = 0;

    Token token(std::string_view word) const;
    void add(Key key) {
      tokens.insert(key, first + keys.size());
      keys.push_back(key);
    }

    Token first = 0;
    std::vector<Key> keys;  // the first is kAnyWord
    HashIndex tokens;
  };

  // One prediction. The first of a sentence has the word kStart, and predicts only its jump.
  struct Event {
    std::array<Token, kSlots> inputs;
    Token word;
    uint32_t jump;
  };
  // Appends the events of a pair. `source` and `target` are in the tokens of their lexicons.
  void append_events(std::span<const Token> source, std::span<const Token> target,
                     std::span<const WordLink> links, std::vector<Event>& events) const;

  bool is_inverse = false;   // whether it predicts the source from the target
  bool is_backward = false;  // whether it reads from right to left
  Lexicon source, target;
  Matrix embeddings;          // by token; a predicted word's is its output vector too
  std::vector<float> biases;  // by token
  // By token: the log of the share that one word has in it, which is below 0 for rare words.
  std::vector<float> log_shares;
  Matrix gates{kSlots, kEmbedding};
  Matrix hidden{kGroups * kEmbedding, kHidden};  // from the inputs' embeddings, side by side
  Matrix output{kHidden, kEmbedding + kJumps};   // to a query for the word, and the jumps' scores
  Matrix word_jumps{kEmbedding, kJumps};         // what the predicted word adds to those scores
};

std::string write_joint_networks(std::span<const JointNetwork> networks);
// Throws Error, which names the file, if the bytes are damaged.
std::vector<JointNetwork> read_joint_networks(std::string_view bytes, const std::string& name);

}  // namespace jointdec
