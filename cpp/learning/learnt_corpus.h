#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "index/outline.h"
#include "learning/guide.h"

namespace jointdec {

// The learnt pairs, with a list of the pairs that have each source word.
class LearntCorpus {
 public:
  // A learnt pair counts as `pair_weight` pairs of the guide's corpus.
  LearntCorpus(std::shared_ptr<const Guide> guide, uint32_t pair_weight)
      : guide_(std::move(guide)), pair_weight_(pair_weight) {}

  // Returns the pair's number. See Corpus::add.
  uint32_t add(std::string_view source, std::string_view target, std::string_view links);
  // Its words stay in the vocabulary.
  void retire(uint32_t pair);

  const Guide& guide() const { return *guide_; }
  uint32_t pair_weight() const { return pair_weight_; }
  const Corpus& pairs() const { return pairs_; }
  const Lexicon& lexicon() const { return lexicon_; }  // of these pairs alone
  const Cell* outline(uint32_t pair) const { return &cells_[first_cells_[pair]]; }
  std::span<const uint32_t> pairs_with(WordId word) const {
    return word < postings_.size() ? postings_[word] : std::span<const uint32_t>();
  }

  // A word's ids here and in the guide. Either may be Vocabulary::kAbsent.
  struct Word {
    WordId own, guide;
  };
  // The word counts of one side, with the guide's added.
  struct Side {
    Word word(WordId own) const { return {own, guide_ids[own]}; }
    double links(Word word) const {
      return weight * learnt.links(word.own) + trained.links(word.guide);
    }
    double null_links(Word word) const {
      return weight * learnt.null_links(word.own) + trained.null_links(word.guide);
    }
    double all_null_links() const {
      return weight * learnt.all_null_links() + trained.all_null_links();
    }
    double links(WordId own) const { return links(word(own)); }
    double null_links(WordId own) const { return null_links(word(own)); }

    const Lexicon::Side &learnt, &trained;
    const std::vector<WordId>& guide_ids;
    double weight;
  };
  Side source() const {
    return {lexicon_.source(), guide_->lexicon().source(), guide_sources_, double(pair_weight_)};
  }
  Side target() const {
    return {lexicon_.target(), guide_->lexicon().target(), guide_targets_, double(pair_weight_)};
  }
  double links(Word from, Word to) const {
    return pair_weight_ * lexicon_.links(from.own, to.own) +
           guide_->lexicon().links(from.guide, to.guide);
  }
  double links(WordId from, WordId to) const {
    return links(source().word(from), target().word(to));
  }

 private:
  std::shared_ptr<const Guide> guide_;
  uint32_t pair_weight_;
  Corpus pairs_{Binarize::kNone};
  Lexicon lexicon_;
  std::vector<Cell> cells_;
  std::vector<size_t> first_cells_;
  std::vector<std::vector<uint32_t>> postings_;
  std::vector<WordId> guide_sources_, guide_targets_;
};

}  // namespace jointdec
