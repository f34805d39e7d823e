#include "lm/learnt_ngrams.h"

#include <cmath>

namespace jointdec {
namespace {

constexpr WordId kFirstNewWord = 1 << 29;  // above the ids of any real model
constexpr WordId kUnknown = LanguageModel::kUnknown;
constexpr uint32_t kAbsent = HashIndex::kAbsent;
// The counts are smoothed with so many imagined words that follow the shorter estimate. For single
// words that is the base model's, which keeps the first few pairs from taking the whole share.
constexpr double kPriorWords = 500, kPriorSuccessors = 3;

// Keys grow to the left: from a word, by one word of its context at a time.
uint64_t with_context(uint64_t key, WordId word) {
  return mix_bits(mix_bits(key + 0x9e3779b97f4a7c15) + word);
}

WordId in_base(WordId word) { return word >= kFirstNewWord && word != kNoWord ? kUnknown : word; }

}  // namespace

class LearntNgrams::Mixture final : public LanguageModel {
 public:
  Mixture(const LearntNgrams& counts, double share)
      : base_(counts.base_), new_words_(counts.new_words_), places_(counts.places_) {
    const double all = counts.words_ + kPriorWords;
    unseen_ = std::log10(1 - share + share * kPriorWords / all);
    std::vector<float> ratios;  // of the cache's probability to the base model's
    for (const Ngram& each : counts.ngrams_) {
      const double seen = each.count / each.base_probability;
      ratios.push_back(each.history == kAbsent
                           ? (seen + kPriorWords) / all
                           : (seen + kPriorSuccessors * ratios[each.suffix]) /
                                 (counts.ngrams_[each.history].count + kPriorSuccessors));
      raises_.push_back(each.count > 0 ? std::log10(1 - share + share * ratios.back()) : NAN);
    }
  }

  unsigned order() const override { return std::max(base_->order(), 3u); }
  WordId begin_sentence() const override { return base_->begin_sentence(); }
  WordId end_sentence() const override { return base_->end_sentence(); }
  WordId index(std::string_view word) const override {
    const WordId id = new_words_.find(word);
    return id == Vocabulary::kAbsent ? base_->index(word) : kFirstNewWord + id;
  }

  Gain gain(WordId first, WordId second, WordId word) const override {
    Gain gain = base_->gain(in_base(first), in_base(second), in_base(word));
    const Raise with = raise({first, second}, word);
    gain.value += with.value - raise({kNoWord, first == kNoWord ? kNoWord : second}, word).value;
    if (first == kNoWord && with.length == 2) gain.extends_left = gain.extends_right = true;
    return gain;
  }

  float estimate(std::span<const Symbol> target, float floor) const override {
    float raised = 0;
    Words context{kNoWord, kNoWord};
    for (Symbol part : target) {
      if (symbol::is_word(part)) raised += raise(context, symbol::id(part)).value;
      context =
          symbol::is_word(part) ? Words{context[1], symbol::id(part)} : Words{kNoWord, kNoWord};
    }
    return raised +
           in_base_ids(target, [&](auto ids) { return base_->estimate(ids, floor - raised); });
  }

  float join(std::span<const Symbol> target, const LmState* const* tails, Boundaries boundaries,
             LmState& joined) const override {
    float raised = 0;
    Words first{kNoWord, kNoWord}, last = first;
    auto push = [&](WordId word) {
      if (first[1] == kNoWord) first[first[0] != kNoWord] = word;
      last = {last[1], word};
    };
    if (boundaries.begin) push(begin_sentence());
    for (Symbol part : target) {
      if (symbol::is_word(part)) {
        raised += raise(last, symbol::id(part)).value;
        push(symbol::id(part));
        continue;
      }
      // The tail's first two words were scored without all of their context.
      const LmState& tail = *tails[symbol::id(part)];
      WordId inside = kNoWord;
      for (WordId word : tail.first) {
        if (word == kNoWord) break;
        raised += raise(last, word).value - raise({kNoWord, inside}, word).value;
        push(inside = word);
      }
      if (tail.first[1] != kNoWord) last = tail.last;
    }
    if (boundaries.end) raised += raise(last, end_sentence()).value;
    raised +=
        in_base_ids(target, [&](auto ids) { return base_->join(ids, tails, boundaries, joined); });
    joined.first = forgetting(first, 0), joined.last = forgetting(last, 1);
    return raised;
  }

 private:
  using Words = std::array<WordId, 2>;
  struct Raise {
    float value;
    unsigned length;  // of the longest learnt n-gram
  };

  Raise raise(Words context, WordId word) const {
    Raise found{unseen_, 0};
    uint64_t key = 0;
    for (WordId each : {word, context[1], context[0]}) {
      const uint32_t place = places_.find(key = with_context(key, each));
      if (place == kAbsent || std::isnan(raises_[place])) break;
      found = {raises_[place], found.length + 1};
    }
    return found;
  }

  // Hypotheses can be merged if their ends differ only in words that are in no learnt n-gram.
  Words forgetting(Words end, size_t outer) const {
    if (end[outer] == kNoWord) return end;
    if (end[!outer] != kNoWord && raise({kNoWord, end[0]}, end[1]).length < 2)
      end[!outer] = kUnknown;
    if (places_.find(with_context(0, end[outer])) == kAbsent) end[outer] = kUnknown;
    return end;
  }

  template <class Score>
  float in_base_ids(std::span<const Symbol> target, Score score) const {
    auto is_new = [](Symbol part) { return symbol::id(part) >= kFirstNewWord; };
    if (std::ranges::none_of(target, is_new)) return score(target);
    std::vector<Symbol> known(target.begin(), target.end());
    std::ranges::replace_if(known, is_new, symbol::word(kUnknown));
    return score(std::span<const Symbol>(known));
  }

  std::shared_ptr<const LanguageModel> base_;
  Vocabulary new_words_;
  HashIndex places_;
  std::vector<float> raises_;  // log10, and no number for an n-gram that was taken away
  float unseen_;
};

float LearntNgrams::base_probability(std::span<const WordId> ngram) const {
  const bool begins = ngram.front() == base_->begin_sentence();
  std::vector<Symbol> symbols;
  for (WordId word : ngram.subspan(begins)) symbols.push_back(symbol::word(in_base(word)));
  if (symbols.empty()) return 1;
  LmState state;
  const float whole = base_->join(symbols, nullptr, {.begin = begins}, state);
  symbols.pop_back();
  // Some models give the unknown word a score of -100, which would make a ratio of no use.
  constexpr float kLeastLog = -10;
  return std::pow(
      10.0f, std::max(kLeastLog, whole - base_->join(symbols, nullptr, {.begin = begins}, state)));
}

void LearntNgrams::add(std::span<const std::string_view> words, int count) {
  std::vector<WordId> ids{base_->begin_sentence()};
  for (std::string_view word : words) {
    const WordId known = base_->index(word);
    ids.push_back(known != kUnknown ? known : kFirstNewWord + new_words_.add(word));
  }
  ids.push_back(base_->end_sentence());
  words_ += count * static_cast<int64_t>(ids.size() - 1);

  // By length, the n-grams that end with the word before, and with this one.
  std::array<uint32_t, 4> before, here{kAbsent};
  for (size_t end = 1; end <= ids.size(); ++end) {
    before = here;
    uint64_t key = 0;
    for (size_t length = 1; length < here.size() && length <= end; ++length) {
      here[length] = places_.insert(key = with_context(key, ids[end - length]), ngrams_.size());
      if (here[length] == ngrams_.size()) {
        const float base = base_probability(std::span(ids).subspan(end - length, length));
        ngrams_.push_back({0, before[length - 1], here[length - 1], base});
      }
      ngrams_[here[length]].count += count;
    }
  }
}

std::shared_ptr<LanguageModel> LearntNgrams::mixed(double share) const {
  return std::make_shared<Mixture>(*this, share);
}

}  // namespace jointdec
