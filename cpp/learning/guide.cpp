#include "learning/guide.h"

#include "extraction/hiero_extractor.h"
#include "grammar/table.h"
#include "index/index.h"

namespace jointdec {
namespace {

// A new term may be many subwords long, so phrases are longer than a trained model's.
constexpr HieroLimits kLearntRules{.phrase_words = 10, .target_symbols = 40};

void count_one_word_rules(const Table& table, Table::Node node, uint32_t depth, bool has_word,
                          Lexicon& lexicon) {
  const WordId rare = table.names().features.find("rare");
  table.for_each_rule(node, [&](const TableRule& rule) {
    const auto word = std::ranges::find_if(rule.source, symbol::is_word);
    if (word == rule.source.end() || rule.arity() > 0) return;
    if (rule.target.size() > std::max<size_t>(rule.alignment.size(), 1)) return;
    const auto inverse = std::ranges::find(rule.features, rare, &FeatureValue::id);
    const double count =
        inverse != rule.features.end() && inverse->value > 0 ? 1 / inverse->value : 1;
    for (Symbol each : rule.target) lexicon.add_link(symbol::id(*word), symbol::id(each), count);
  });
  // The longest such side is a tag, a word and a closing bracket.
  for (uint32_t at = 0; depth < 3 && at < node.child_count; ++at) {
    const Symbol next = table.symbol_at(node, at);
    if (symbol::is_tail(next) || (has_word && next != symbol::kClose)) continue;
    count_one_word_rules(table, table.child_at(node, at), depth + 1,
                         has_word || symbol::is_word(next), lexicon);
  }
}

}  // namespace

Guide::Guide(std::shared_ptr<const PackedRules> rules)
    : rules_(std::move(rules)), extractor_(hiero_extractor(kLearntRules)) {
  if (const auto* index = dynamic_cast<const Index*>(rules_.get())) {
    lexicon_ = &index->lexicon();
    if (index->extractor().name == "monotone") extractor_ = index->extractor();
  } else {
    const auto& table = dynamic_cast<const Table&>(*rules_);
    count_one_word_rules(table, table.root(), 0, false, own_);
  }
}

}  // namespace jointdec
