#include "training/lexicon.h"

#include <array>
#include <cmath>

#include "base/limits.h"

namespace jointdec {
namespace {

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

  float log_weight(const std::vector<double>& null_links, double all_null_links) const {
    double product = 1;  // of a few dozen factors at most, far from underflow
    for (size_t rank = 0; rank < size_; ++rank) {
      const Word& word = words_[rank];
      product *= word.links > 0 ? word.sum / word.links : null_links[word.id] / all_null_links;
    }
    return static_cast<float>(std::log(product));
  }

 private:
  std::array<Word, limits::kRuleSymbols> words_;
  size_t size_ = 0;
};

}  // namespace

void Lexicon::Side::add_null_links(const std::vector<WordId>& words,
                                   const std::vector<bool>& is_aligned) {
  for (size_t at = 0; at < words.size(); ++at) {
    if (is_aligned[at]) continue;
    ++links[words[at]];
    ++null_links[words[at]];
    ++all_null_links;
  }
}

Lexicon::Lexicon(const Corpus& corpus, const Stop& stop)
    : source_(corpus.names().source.size()), target_(corpus.names().target.size()) {
  SentencePair pair;
  for (size_t index = 0; index < corpus.size(); ++index) {
    stop.check();
    corpus.read(index, pair);
    std::vector<bool> source_aligned(pair.source.size()), target_aligned(pair.target.size());
    for (const auto [source, target] : pair.links) {
      source_aligned[source] = target_aligned[target] = true;
      ++links_[key(pair.source[source], pair.target[target])];
      ++source_.links[pair.source[source]];
      ++target_.links[pair.target[target]];
    }
    source_.add_null_links(pair.source, source_aligned);
    target_.add_null_links(pair.target, target_aligned);
  }
}

LexicalWeights Lexicon::weigh(const TableRule& rule) const {
  RuleWords source(rule.source), target(rule.target);
  for (const WordLink& link : rule.alignment) {
    RuleWords::Word &f = source[link.source], &e = target[link.target];
    const double count = links_.at(key(f.id, e.id));
    e.sum += count / source_.links[f.id];
    f.sum += count / target_.links[e.id];
    ++e.links, ++f.links;
  }
  return {target.log_weight(target_.null_links, target_.all_null_links),
          source.log_weight(source_.null_links, source_.all_null_links)};
}

}  // namespace jointdec
