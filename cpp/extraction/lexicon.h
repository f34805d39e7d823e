#pragma once

#include <array>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "base/hash_index.h"
#include "base/limits.h"
#include "base/stop.h"
#include "extraction/corpus.h"

namespace jointdec {

// Natural logs of lex(e|f) and lex(f|e).
struct LexicalWeights {
  float target_given_source, source_given_target;
};

// Counts of a corpus's links, with a null word for the unaligned (Koehn, Och and Marcu 2003).
class Lexicon {
 public:
  // The counts of one side's words. A word that it has not seen has none.
  class Side {
   public:
    // Those to the null word are included.
    double links(WordId word) const { return word < links_.size() ? links_[word] : 0; }
    double null_links(WordId word) const { return word < links_.size() ? null_links_[word] : 0; }
    double all_null_links() const { return all_null_links_; }

   private:
    friend Lexicon;
    void add(WordId word, double count, bool is_null);

    std::vector<double> links_, null_links_;
    double all_null_links_ = 0;
  };

  Lexicon() = default;
  Lexicon(const Corpus& corpus, const Stop& stop);
  // Reads what put() wrote.
  Lexicon(ByteReader stored, const TableNames& names);
  void put(std::string& out) const;

  // A count of -1 takes a pair away again.
  void add(const SentencePair& pair, double count);
  void add_link(WordId source, WordId target, double count);

  double links(WordId source, WordId target) const {
    const uint32_t found = places_.find(key(source, target));
    return found == HashIndex::kAbsent ? 0 : entries_[found].count;
  }
  const Side& source() const { return source_; }
  const Side& target() const { return target_; }

 private:
  struct Entry {
    WordLink words;
    double count;
  };

  static uint64_t key(WordId source, WordId target) {
    return mix_bits(uint64_t{source} << 32 | target);
  }

  std::vector<Entry> entries_;
  HashIndex places_;
  Side source_, target_;
};

// The words of one side of a rule, each with its probabilities given the words it is linked to.
class RuleWords {
 public:
  struct Word {
    WordId id;
    uint32_t links;
    double sum;
  };

  explicit RuleWords(const std::vector<Symbol>& side) {
    for (Symbol each : side) {
      if (symbol::is_word(each)) words_.at(size_++) = {symbol::id(each), 0, 0};
    }
  }
  Word& operator[](uint32_t rank) { return words_[rank]; }

  template <class Side>
  float log_weight(const Side& side) const {
    double product = 1;  // of a few dozen factors at most, far from underflow
    for (const Word& word : std::span(words_.data(), size_)) {
      product *=
          word.links > 0 ? word.sum / word.links : side.null_links(word.id) / side.all_null_links();
    }
    return static_cast<float>(std::log(product));
  }

 private:
  std::array<Word, limits::kRuleSymbols> words_;
  size_t size_ = 0;
};

// `Counts` answers as a Lexicon does, and must have counted the rule's links.
template <class Counts>
LexicalWeights lexical_weights(const TableRule& rule, const Counts& counts) {
  RuleWords source(rule.source), target(rule.target);
  for (const WordLink& link : rule.alignment) {
    RuleWords::Word &f = source[link.source], &e = target[link.target];
    const double count = counts.links(f.id, e.id);
    e.sum += count / counts.source().links(f.id);
    f.sum += count / counts.target().links(e.id);
    ++e.links, ++f.links;
  }
  return {target.log_weight(counts.target()), source.log_weight(counts.source())};
}

}  // namespace jointdec
