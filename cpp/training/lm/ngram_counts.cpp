#include "training/lm/ngram_counts.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/tokens.h"

namespace jointdec {
namespace {

bool is_unspellable(std::string_view word) {
  constexpr std::string_view kDelimiters("\r\n\0", 3);
  // KenLM takes <UNK> for another spelling of <unk>.
  return word == "<s>" || word == "</s>" || word == "<UNK>" ||
         word.find_first_of(kDelimiters) != word.npos;
}

// Sorts the text's positions by one more word at each step, as in building a suffix array.
// The occurrences of an n-gram are then a run of `sorted_`, as long as its count.
class Counter {
 public:
  Counter(const LmText& text, const Stop& stop)
      : ids_(text.ids()), vocabulary_size_(text.vocabulary().size()), stop_(stop) {}

  std::vector<Ngram> count_unigrams() {
    std::vector<Ngram> unigrams(vocabulary_size_);
    for (WordId id : ids_) ++unigrams[id].count;
    std::vector<uint32_t> next(vocabulary_size_);
    for (WordId id = 1; id < vocabulary_size_; ++id) {
      next[id] = next[id - 1] + unigrams[id - 1].count;
    }
    sorted_.resize(ids_.size());
    for (uint32_t at = 0; at < ids_.size(); ++at) {
      stop_.check();
      sorted_[next[ids_[at]]++] = at;
    }
    ngram_at_ = ids_;
    return unigrams;
  }

  // Counts the n-grams that are one word longer than `contexts`, which have `length` words and
  // plain counts.
  std::vector<Ngram> extend(const std::vector<Ngram>& contexts, size_t length) {
    std::vector<Ngram> longer;
    longer.reserve(sorted_.size());  // pages never touched cost nothing, but growing would copy
    size_t read = 0, written = 0;
    for (uint32_t context = 0; context < contexts.size(); ++context) {
      stop_.check();
      const auto run = std::span(sorted_).subspan(read, contexts[context].count);
      read += run.size();
      if (run.empty() || ids_[run[0] + length - 1] == LmText::kEnd) continue;
      continuations_.clear();
      for (uint32_t at : run) continuations_.push_back(uint64_t{ids_[at + length]} << 32 | at);
      std::ranges::sort(continuations_);
      for (size_t i = 0; i < continuations_.size(); ++i) {
        const auto at = static_cast<uint32_t>(continuations_[i]);
        if (i == 0 || continuations_[i] >> 32 != continuations_[i - 1] >> 32) {
          longer.push_back({at, context, ngram_at_[at + 1], 0});
        }
        ++longer.back().count;
        sorted_[written++] = at;
      }
    }
    sorted_.resize(written);
    number_positions(longer);
    return longer;
  }

 private:
  void number_positions(const std::vector<Ngram>& ngrams) {
    size_t read = 0;
    for (uint32_t index = 0; index < ngrams.size(); ++index) {
      stop_.check();
      for (uint32_t i = 0; i < ngrams[index].count; ++i) ngram_at_[sorted_[read++]] = index;
    }
  }

  const std::vector<WordId>& ids_;
  WordId vocabulary_size_;
  const Stop& stop_;
  std::vector<uint32_t> sorted_;
  std::vector<uint32_t> ngram_at_;       // the n-gram of the last step that starts at each position
  std::vector<uint64_t> continuations_;  // of one context: the next word, then the position
};

// Replaces each count by the number of distinct words that precede the n-gram. An n-gram that opens
// with <s> has no such word, and keeps its plain count.
void adjust_counts(std::vector<Ngram>& ngrams, const std::vector<Ngram>& longer, const Stop& stop) {
  std::vector<bool> met(ngrams.size());
  for (const Ngram& extended : longer) {
    stop.check();
    uint32_t& count = ngrams[extended.suffix].count;
    count = met[extended.suffix] ? count + 1 : 1;
    met[extended.suffix] = true;
  }
}

}  // namespace

LmText::LmText() {
  for (const char* word : {"<unk>", "<s>", "</s>"}) vocabulary_.add(word);
}

void LmText::add(std::string_view sentence) {
  split_words(sentence, words_);
  if (words_.empty()) return;
  if (ids_.size() + words_.size() + 2 > UINT32_MAX) {
    throw LimitError(
        concat("the language model's text has more words than the limit of ", UINT32_MAX),
        "give less of it, or a finished model with --lm");
  }
  ids_.push_back(kBegin);
  for (std::string_view word : words_) {
    ids_.push_back(is_unspellable(word) ? kUnknown : vocabulary_.add(word));
  }
  ids_.push_back(kEnd);
}

std::vector<std::vector<Ngram>> count_ngrams(const LmText& text, size_t order, const Stop& stop) {
  Counter counter(text, stop);
  std::vector<std::vector<Ngram>> orders;
  orders.push_back(counter.count_unigrams());
  while (orders.size() < order) {
    std::vector<Ngram> longer = counter.extend(orders.back(), orders.size());
    if (longer.empty()) break;
    adjust_counts(orders.back(), longer, stop);
    orders.push_back(std::move(longer));
  }
  orders[0][LmText::kBegin].count = 0;  // it is never predicted
  return orders;
}

}  // namespace jointdec
