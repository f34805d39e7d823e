// What the numbers in a forest stand for.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "grammar/tree.h"
#include "grammar/vocabulary.h"

namespace jointdec {

inline constexpr uint32_t kNoFeature = UINT32_MAX;

// The names and weights that all sentences of a run share.
struct RunNames {
  std::vector<std::string> models;
  std::vector<std::vector<int>> groups;  // the models of each
  Vocabulary target_words;               // of all tables
  Vocabulary features;
  std::vector<double> weights;  // by feature id
  uint32_t lm = kNoFeature, lm_oov = kNoFeature, class_lm = kNoFeature, words = kNoFeature;

  double weight(uint32_t feature) const { return feature == kNoFeature ? 0 : weights[feature]; }
};

inline constexpr int kNoGroup = -1;
inline constexpr int kNoTreeNode = -1;

// Where a node of the matched forest lies in the sentence, and what it stands for. When an
// algorithm splits a node, for example by LM state or by string, all the parts refer to the same
// Place.
struct Place {
  enum Role : uint8_t {
    kSpan,
    kTreeNode,
    kUnion,  // the union of other nodes: all its edges are links
    kGlue,   // a prefix of the translation
    kGoal,   // is the whole translation
  };

  Role role;
  Span span;
  int group;
  int tree_node;
  std::string label;
};

// What all forests and search graphs of one sentence share.
struct ForestContext {
  std::shared_ptr<const RunNames> run;
  std::vector<std::string> source;
  Tree tree;                // binarised; empty if there is none
  Vocabulary copied_words;  // those that no table has; their ids follow the run's
  std::vector<Place> places;
  std::vector<std::shared_ptr<const void>> rule_owners;  // keep the edges' rules alive

  std::string_view target_word(WordId id) const {
    const WordId known = run->target_words.size();
    return id < known ? run->target_words[id] : copied_words[id - known];
  }
  // Vocabulary::kAbsent for a word that no edge can have.
  WordId find_target_word(std::string_view word) const {
    if (const WordId id = run->target_words.find(word); id != Vocabulary::kAbsent) return id;
    const WordId id = copied_words.find(word);
    return id == Vocabulary::kAbsent ? id : run->target_words.size() + id;
  }
};

}  // namespace jointdec
