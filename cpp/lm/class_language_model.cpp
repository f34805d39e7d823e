#include "lm/class_language_model.h"

#include <array>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/tokens.h"

namespace jointdec {
namespace {

constexpr std::string_view kUnknownWord = "<unk>";

struct Member {
  WordId word_class = LanguageModel::kUnknown;
  float log_share = 0;
};

class ClassLanguageModel final : public LanguageModel {
 public:
  // `members` is by word id, and has the unknown word. Ids past its end count as that.
  ClassLanguageModel(std::shared_ptr<const LanguageModel> words,
                     std::shared_ptr<const LanguageModel> ngrams, std::vector<Member> members)
      : words_(std::move(words)), ngrams_(std::move(ngrams)), members_(std::move(members)) {}

  unsigned order() const override { return ngrams_->order(); }
  WordId index(std::string_view word) const override { return words_->index(word); }
  WordId begin_sentence() const override { return words_->begin_sentence(); }
  WordId end_sentence() const override { return words_->end_sentence(); }

  Gain gain(WordId first, WordId second, WordId word) const override {
    return ngrams_->gain(first == kNoWord ? kNoWord : member(first).word_class,
                         member(second).word_class, member(word).word_class);
  }

  float estimate(std::span<const Symbol> target, float floor) const override {
    return with_classes(target, [&](std::span<const Symbol> classes, float shares) {
      return shares + ngrams_->estimate(classes, floor - shares);
    });
  }

  float join(std::span<const Symbol> target, const LmState* const* tails, Boundaries boundaries,
             LmState& joined) const override {
    return with_classes(target, [&](std::span<const Symbol> classes, float shares) {
      return shares + ngrams_->join(classes, tails, boundaries, joined);
    });
  }

 private:
  const Member& member(WordId word) const {
    return members_[word < members_.size() ? word : kUnknown];
  }

  template <class Score>
  float with_classes(std::span<const Symbol> target, Score score) const {
    std::array<Symbol, 32> few;  // enough for nearly all rules, without an allocation
    std::vector<Symbol> many(target.size() > few.size() ? target.size() : 0);
    const std::span classes(many.empty() ? few.data() : many.data(), target.size());
    float shares = 0;
    for (size_t at = 0; at < target.size(); ++at) {
      classes[at] = target[at];
      if (!symbol::is_word(target[at])) continue;
      const auto [word_class, log_share] = member(symbol::id(target[at]));
      classes[at] = symbol::word(word_class);
      shares += log_share;
    }
    return score(classes, shares);
  }

  std::shared_ptr<const LanguageModel> words_, ngrams_;
  std::vector<Member> members_;
};

// Returns 0 if the text is not a number.
uint64_t count_in(std::string_view text) {
  uint64_t count = 0;
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data(), end, count).ptr == end ? count : 0;
}

}  // namespace

std::shared_ptr<LanguageModel> class_language_model(std::shared_ptr<const LanguageModel> words,
                                                    std::shared_ptr<const LanguageModel> ngrams,
                                                    const std::vector<std::string>& lines,
                                                    const std::string& name) {
  struct Listed {
    WordId word_class;
    uint64_t count = 0;
  };
  const WordId begin = words->begin_sentence(), end = words->end_sentence();
  std::vector<Listed> listed(std::max(begin, end) + 1);  // by word
  std::vector<double> totals;                            // by class
  std::vector<std::string_view> fields;
  for (size_t number = 1; number <= lines.size(); ++number) {
    auto fault = [&](auto... cause) { return Error(name, ", line ", number, ": ", cause...); };
    split_words(lines[number - 1], fields);
    if (fields.empty()) continue;
    const uint64_t count = fields.size() == 3 ? count_in(fields[2]) : 0;
    if (count == 0) throw fault("write a class, a word and a count above 0, such as: 17 house 52");
    const WordId word_class = ngrams->index(fields[0]), word = words->index(fields[1]);
    if (word_class == LanguageModel::kUnknown) {
      throw fault("the n-grams lack the class ", fields[0], "; name the ones made for this file");
    }
    if (word_class >= totals.size()) totals.resize(word_class + 1);
    totals[word_class] += count;
    if (word == LanguageModel::kUnknown && fields[1] != kUnknownWord) continue;
    if (word >= listed.size()) listed.resize(word + 1);
    if (listed[word].count > 0) throw fault(fields[1], " is listed twice; give it one class");
    listed[word] = {word_class, count};
  }
  if (totals.empty()) throw Error(name, " lists no word; give each a class and a count");

  std::vector<Member> members(listed.size());
  for (WordId word = 0; word < listed.size(); ++word) {
    const auto [word_class, count] = listed[word];
    members[word] = count > 0 ? Member{word_class, float(std::log10(count / totals[word_class]))}
                              : members[LanguageModel::kUnknown];
  }
  members[begin] = {ngrams->begin_sentence(), 0};
  members[end] = {ngrams->end_sentence(), 0};
  return std::make_shared<ClassLanguageModel>(std::move(words), std::move(ngrams),
                                              std::move(members));
}

}  // namespace jointdec
