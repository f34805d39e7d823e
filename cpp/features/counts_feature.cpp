// Counts the output's units by group, such as punctuation. With only one weight for the length,
// tuning cannot ask for more words without getting more pieces of words too.
#include <ranges>

#include "base/error.h"
#include "base/tokens.h"
#include "features/kinds.h"
#include "grammar/bytes.h"

namespace jointdec {
namespace {

constexpr size_t kMostGroups = 100;
constexpr uint8_t kInNoGroup = kMostGroups, kNotKnown = kMostGroups + 1;

class Counts final : public RuleFeature {
 public:
  // Each line has the name of a group, and then its units.
  Counts(std::string_view stored, const std::string& file) {
    const ByteReader reader(stored, file);
    reader.require(is_utf8(stored));
    std::vector<std::string_view> fields;
    for (const auto line : std::views::split(stored, '\n')) {
      split_words({line.begin(), line.end()}, fields);
      if (fields.empty()) continue;
      reader.require(names_.size() < kMostGroups && std::ranges::count(names_, fields[0]) == 0);
      for (std::string_view unit : fields | std::views::drop(1)) {
        if (units_.add(unit) == groups_.size()) groups_.push_back(names_.size());
      }
      names_.emplace_back(fields[0]);
    }
  }

  std::vector<std::string> names() const override { return names_; }
  bool scores(RuleKind kind) const override {
    return kind == RuleKind::kTable || kind == RuleKind::kUnknown;
  }
  bool depends_on_place() const override { return false; }
  std::unique_ptr<Scorer> start(const ForestContext& sentence) const override {
    return std::make_unique<Counter>(*this, sentence);
  }

 private:
  struct Counter final : Scorer {
    Counter(const Counts& counts, const ForestContext& sentence)
        : counts(counts),
          sentence(sentence),
          known_groups(sentence.run->target_words.size() + sentence.copied_words.size(),
                       kNotKnown) {}

    uint8_t group_of(WordId word) {
      if (known_groups[word] == kNotKnown) {
        const WordId unit = counts.units_.find(sentence.target_word(word));
        known_groups[word] = unit == Vocabulary::kAbsent ? kInNoGroup : counts.groups_[unit];
      }
      return known_groups[word];
    }

    void score(const Match& match, std::span<float> values) override {
      for (const Rule& rule : match.rules) {
        for (Symbol word : rule.target() | std::views::filter(symbol::is_word)) {
          if (const uint8_t group = group_of(symbol::id(word)); group != kInNoGroup)
            ++values[group];
        }
        values = values.subspan(counts.names_.size());
      }
    }

    const Counts& counts;
    const ForestContext& sentence;
    std::vector<uint8_t> known_groups;  // by target word
  };

  std::vector<std::string> names_;
  Vocabulary units_;
  std::vector<uint32_t> groups_;  // by unit
};

}  // namespace

Feature counts_feature(std::string_view stored, const std::string& file) {
  return {std::make_shared<Counts>(stored, file), nullptr};
}

}  // namespace jointdec
