// Queries on a KenLM binary of the type `probing`, which is the type that jointdec writes.
//
// Most look-ups miss, and in the file's own tables a miss reads several buckets from main memory.
// So each bucket gets a one-byte tag here. The tags fit the processor's cache, and sixteen are
// compared at once. Scores and states are KenLM's to the bit, and the methods with capitals are
// those that its RuleScore calls.
#pragma once

#include <bit>
#include <cmath>
#include <lm/return.hh>
#include <lm/state.hh>
#include <util/mmap.hh>
#include <vector>

#include "grammar/bytes.h"
#include "lm/language_model.h"
#include "lm/language_model_file.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace jointdec {

// One of the file's hash tables. A bucket is a 64-bit key, or 0 for none, and then its value.
class TaggedTable {
 public:
  TaggedTable(const char* file, const HashedLayout::Table& table);

  // The key's value, or null.
  const char* find(uint64_t key) const {
    for (size_t at = key % buckets_;; at = (at + kWindow) % buckets_) {
      const uint32_t empty = positions_of(0, at), before_empty = (empty - 1) & ~empty;
      for (uint32_t same = positions_of(tag_of(key), at) & before_empty; same; same &= same - 1) {
        size_t bucket = at + std::countr_zero(same);
        if (bucket >= buckets_) [[unlikely]]
          bucket %= buckets_;
        const char* found = start_ + bucket * bucket_bytes_;
        if (load_fixed<uint64_t>(found) == key) return found + sizeof key;
      }
      if (empty) return nullptr;
    }
  }

 private:
  static constexpr size_t kWindow = 16;

  static uint8_t tag_of(uint64_t key) { return key >> 56 | (key >> 56 == 0); }

  // Bit i says whether the bucket `at + i` has this tag.
  uint32_t positions_of(uint8_t tag, size_t at) const {
#ifdef __SSE2__
    const __m128i window = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&tags_[at]));
    return _mm_movemask_epi8(_mm_cmpeq_epi8(window, _mm_set1_epi8(tag)));
#else
    uint32_t bits = 0;
    for (size_t i = 0; i < kWindow; ++i) bits |= (tags_[at + i] == tag) << i;
    return bits;
#endif
  }

  const char* start_;
  size_t buckets_, bucket_bytes_;
  std::vector<uint8_t> tags_;  // The first ones come again at the end, so that no window wraps.
};

class HashedNgrams {
 public:
  using State = lm::ngram::State;

  HashedNgrams(const std::string& path, const HashedLayout& layout);

  unsigned Order() const { return order_; }
  const State& BeginSentenceState() const { return begin_sentence_; }
  WordId index(std::string_view word) const;

  lm::FullScoreReturn FullScore(const State& before, WordId word, State& after) const {
    const Ngram unigram = this->unigram(word);
    lm::FullScoreReturn score = scored(unigram, word, 1);
    after.words[0] = word;
    after.backoff[0] = unigram.backoff;
    after.length = unigram.extends_right();
    lengthen(score, before.words, before.length, before.backoff, after.backoff + 1, after.length);
    for (unsigned at = 1; at < after.length; ++at) after.words[at] = before.words[at - 1];
    return score;
  }

  lm::FullScoreReturn ExtendLeft(const WordId* context, const WordId* context_end,
                                 const float* backoffs, uint64_t key, unsigned char length,
                                 float* new_backoffs, unsigned char& useful_context) const {
    const Ngram known = length == 1 ? unigram(key) : find(length, key).value_or(Ngram{});
    lm::FullScoreReturn score = scored(known, key, length);
    score.independent_left = false;
    useful_context = length;
    lengthen(score, context, context_end - context, backoffs, new_backoffs, useful_context);
    useful_context -= length;
    score.prob -= known.log_probability();
    score.rest -= known.log_probability();
    return score;
  }

  // This type has no rest costs to take back.
  float UnRest(const uint64_t*, const uint64_t*, unsigned char) const { return 0; }

  LanguageModel::Gain gain(WordId first, WordId second, WordId word) const {
    const uint64_t bigram_key = with_context(word, second);
    if (first == kNoWord) {
      const std::optional<Ngram> bigram = find(2, bigram_key);
      if (!bigram) return {unigram(second).backoff, false, false};
      return gain_over(unigram(word), *bigram);
    }
    const auto trigram = order_ > 2 ? find(3, with_context(bigram_key, first)) : std::nullopt;
    if (!trigram) return {};
    return gain_over(find(2, bigram_key).value_or(Ngram{}), *trigram);
  }

 private:
  // Two sign bits say whether longer n-grams have these words.
  struct Ngram {
    float probability = -0.f, backoff = -0.f;

    float log_probability() const { return -std::abs(probability); }
    bool extends_left() const { return !std::signbit(probability); }
    bool extends_right() const { return std::bit_cast<uint32_t>(backoff) != 0x80000000; }
  };

  // An n-gram's key starts as its last word, and takes in one word of context at a time.
  static uint64_t with_context(uint64_t key, WordId word) {
    return key * 8978948897894561157u ^ (word + uint64_t{1}) * 17894857484156487943u;
  }

  Ngram unigram(WordId word) const { return load_fixed<Ngram>(unigrams_ + word * sizeof(Ngram)); }

  std::optional<Ngram> find(unsigned length, uint64_t key) const {
    const char* value = tables_[length - 2].find(key);
    if (!value) return std::nullopt;
    if (length == order_) return Ngram{-std::abs(load_fixed<float>(value))};
    return load_fixed<Ngram>(value);
  }

  static lm::FullScoreReturn scored(Ngram ngram, uint64_t key, unsigned char length) {
    return {.prob = ngram.log_probability(),
            .ngram_length = length,
            .independent_left = !ngram.extends_left(),
            .extend_left = key,
            .rest = ngram.log_probability()};
  }

  // Gives a scored n-gram as many words of `context` as the model knows, and charges the back-offs
  // of the others. `useful` becomes the length of the longest n-gram that extends to the right.
  void lengthen(lm::FullScoreReturn& score, const WordId* context, size_t size,
                const float* backoffs, float* new_backoffs, unsigned char& useful) const {
    size_t used = 0;
    for (; used < size && !score.independent_left; ++used) {
      const uint64_t key = with_context(score.extend_left, context[used]);
      const std::optional<Ngram> longer = find(score.ngram_length + 1, key);
      if (!longer) {
        score.independent_left = true;
        break;
      }
      score = scored(*longer, key, score.ngram_length + 1);
      if (score.ngram_length < order_) new_backoffs[used] = longer->backoff;
      if (longer->extends_right()) useful = score.ngram_length;
    }
    for (; used < size; ++used) score.prob += backoffs[used];
  }

  static LanguageModel::Gain gain_over(Ngram shorter, Ngram longer) {
    return {longer.log_probability() - shorter.log_probability(), longer.extends_left(),
            longer.extends_right()};
  }

  unsigned order_;
  util::scoped_memory memory_;
  const char* unigrams_;
  TaggedTable words_;
  std::vector<TaggedTable> tables_;  // from the bigrams up
  State begin_sentence_{};
};

}  // namespace jointdec
