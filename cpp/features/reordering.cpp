#include "features/reordering.h"

#include <array>
#include <cmath>

#include "base/limits.h"
#include "grammar/reordering_format.h"

namespace jointdec {
namespace {

using namespace reordering_format;

constexpr double kLargestValue = 1e30;  // so that a join's five add up to a float

class Reordering final : public RuleFeature {
 public:
  Reordering(std::shared_ptr<const Table> table, uint32_t max_span);

  std::vector<std::string> names() const override { return {"reordering"}; }
  bool scores(RuleKind kind) const override { return kind == RuleKind::kJoin; }
  std::unique_ptr<Scorer> start(const ForestContext& sentence) const override {
    return std::make_unique<Swaps>(*this, sentence.source);
  }

 private:
  // A word's values, in the order of kWordFeatures.
  using WordValues = std::array<float, kWordFeatures.size()>;

  class Swaps final : public Scorer {
   public:
    Swaps(const Reordering& model, const std::vector<std::string>& words)
        : model_(model), words_(model.look_up(words)) {}

    void score(const Match& join, std::span<float> values) override {
      if (join.rules[0].target()[0] == symbol::variable(0)) return;  // it keeps the order
      const Span left = join.gaps[0], right = join.gaps[1];
      values[0] = words_[left.begin][0] + words_[left.end - 1][1] + words_[right.begin][2] +
                  words_[right.end - 1][3] + model_.by_widths_[left.width()][right.width()];
    }

   private:
    const Reordering& model_;
    const std::vector<WordValues> words_;
  };

  std::vector<WordValues> look_up(const std::vector<std::string>& words) const;
  Table::Node child(Table::Node node, std::string_view word) const;
  float value(Table::Node node, std::string_view feature) const;

  std::shared_ptr<const Table> table_;
  std::vector<std::vector<float>> by_widths_;
};

Reordering::Reordering(std::shared_ptr<const Table> table, uint32_t max_span)
    : table_(std::move(table)), by_widths_(std::min<size_t>(max_span, limits::kSentenceWords)) {
  const Vocabulary& features = table_->names().features;
  for (WordId id = 0; id < features.size(); ++id) {
    if (features[id] != kWidthsFeature && std::ranges::count(kWordFeatures, features[id]) == 0) {
      throw Error(table_->name(), ": a reordering table has no feature ", features[id],
                  "; correct `reordering` in jointdec.toml");
    }
  }
  for (uint32_t left = 1; left < by_widths_.size(); ++left) {
    const Table::Node node = child(table_->root(), std::to_string(left));
    by_widths_[left].resize(by_widths_.size() - left + 1);
    for (uint32_t right = 1; node && right < by_widths_[left].size(); ++right) {
      by_widths_[left][right] = value(child(node, std::to_string(right)), kWidthsFeature);
    }
  }
}

std::vector<Reordering::WordValues> Reordering::look_up(
    const std::vector<std::string>& words) const {
  std::vector<WordValues> values;
  for (const std::string& word : words) {
    const Table::Node node = child(table_->root(), word);
    std::ranges::transform(kWordFeatures, values.emplace_back().begin(),
                           [&](const char* feature) { return value(node, feature); });
  }
  return values;
}

Table::Node Reordering::child(Table::Node node, std::string_view word) const {
  const WordId id = table_->names().source.find(word);
  return id == Vocabulary::kAbsent ? Table::Node() : table_->child(node, symbol::word(id));
}

float Reordering::value(Table::Node node, std::string_view feature) const {
  if (node.group_count == 0) return 0;
  const WordId wanted = table_->names().features.find(feature);
  ByteReader group = table_->reader(table_->reader(table_->groups(node)).string());
  TableRule rule;
  double sum = 0;
  for (uint32_t left = table_->read_group_head(group, rule); left > 0; --left) {
    table_->read_rule(group, rule);
    for (const auto [id, value] : rule.features) sum += id == wanted ? value : 0;
  }
  if (std::abs(sum) > kLargestValue) {
    throw Error(table_->name(), ": a value of ", feature, " is beyond ±", kLargestValue,
                "; give log odds");
  }
  return sum;
}

}  // namespace

std::shared_ptr<const RuleFeature> reordering(std::shared_ptr<const Table> table,
                                              uint32_t max_span) {
  return std::make_shared<Reordering>(std::move(table), max_span);
}

}  // namespace jointdec
