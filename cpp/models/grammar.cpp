#include "models/grammar.h"

#include <algorithm>
#include <utility>

#include "forest/hypergraph.h"
#include "grammar/entities.h"
#include "grammar/rule_format.h"

namespace jointdec {
namespace {

constexpr std::string_view kBuiltInNames[] = {"lm",       "lm_oov",    "words", "glue",
                                              "rules",    "unknown",   "bias",  "straight",
                                              "inverted", "reordering"};

// A table rule's record runs from the size of its group to its own start.
const char* start_of(const Rule& rule) { return rule.record.data() + rule.record.size(); }

bool is_better(const Rule& a, const Rule& b) {
  return a.estimate() != b.estimate() ? a.estimate() > b.estimate() : start_of(a) < start_of(b);
}

}  // namespace

std::string table_feature_name(std::string_view name) {
  return (std::ranges::count(kBuiltInNames, name) > 0 ? "table_" : "") + std::string(name);
}

Grammar::Grammar(int model, std::shared_ptr<const RuleSource> table, const Kind& kind,
                 uint32_t table_limit, bool match_entities, RuleScorer& scorer)
    : RuleOrigin(RuleKind::kTable, model),
      table_(std::move(table)),
      has_labels_(kind.has_labels),
      match_entities_(match_entities),
      table_limit_(table_limit > 0 ? table_limit : SIZE_MAX),
      scorer_(scorer) {
  if (!table_->suits(kind)) {
    throw Error(table_->name(), ": these are not rules for a model of kind ", kind.name,
                "; correct `kind` or `rules` in jointdec.toml");
  }
  const TableNames& names = table_->names();
  const std::string prefix = scorer.names()->models[model] + '.';
  for (WordId id = 0; id < names.features.size(); ++id) {
    feature_ids_.push_back(scorer.add_feature(prefix + table_feature_name(names.features[id])));
  }
  rules_feature_ = scorer.add_feature(prefix + "rules");
  for (WordId id = 0; id < names.target.size(); ++id) {
    word_ids_.push_back(scorer.add_target_word(names.target[id]));
  }
  for (WordId id = 0; has_labels_ && id < names.labels.size(); ++id) {
    label_ids_.push_back(scorer.add_label(names.labels[id]));
  }
}

WordId Grammar::source_id(std::string_view name) const {
  const Vocabulary& known = table_->names().source;
  WordId id = known.find(name);
  for (auto respell : {unescape_word, escape_word}) {
    if (match_entities_ && id == Vocabulary::kAbsent) id = known.find(respell(name, Escape::kXml));
  }
  return std::min(id, known.size());
}

const RuleCache::Entry& Grammar::rules(RuleSource::Cursor& cursor, RuleSource::Node node,
                                       size_t arity, RuleCache& cache, Scratch& scratch) const {
  const uint64_t key = cursor.key(node);
  const RuleCache::Entry* entry = cache.find(this, key);
  if (!entry) {
    select(cursor.rules(node, table_limit_), cache, scratch);
    const size_t found = scratch.rules.empty() ? arity : scratch.stored.arity();
    entry = cache.add(this, key, found, scratch.rules, scratch.groups);
  }
  table_->reader({}).require(entry->arity == arity);
  return *entry;
}

// Fills the scratch's rules and groups, as RuleCache::add takes them.
void Grammar::select(RuleSource::Groups found, RuleCache& cache, Scratch& scratch) const {
  // A symbol takes a byte or more, so the rules' pointers into this stay valid.
  scratch.symbols.clear();
  scratch.symbols.reserve(2 * found.bytes.size());
  scratch.rules.clear();
  scratch.groups.clear();
  const TableRule& stored = scratch.stored;
  ByteReader groups = table_->reader(found.bytes);
  for (uint32_t done = 0; !groups.rest().empty(); ++done) {
    select_in_group(groups, scratch, scratch.heap);
    if (!found.is_lasting) keep_records(scratch.heap, cache, scratch);
    scratch.rules.insert(scratch.rules.end(), scratch.heap.begin(), scratch.heap.end());
    if (!has_labels_) return;
    groups.require(!stored.labels.empty() &&
                   scratch.groups.size() == done * (stored.labels.size() + 1));
    scratch.groups.push_back(scratch.heap.size());
    for (WordId label : stored.labels) scratch.groups.push_back(label_ids_[label]);
  }
}

// Moves the records of one group's chosen rules into a group of their own, in the cache.
void Grammar::keep_records(std::span<Rule> rules, RuleCache& cache, Scratch& scratch) const {
  std::string& records = scratch.records;
  records.clear();
  for (Rule& rule : rules) {
    ByteReader reader = reader_at(rule);
    table_->read_rule_without_links(reader, scratch.stored);
    rule.record = {start_of(rule), reader.rest().data()};
    records += rule.record;
  }
  scratch.group.clear();
  put_group(scratch.group, scratch.stored.source, scratch.stored.labels, rules.size(), records);
  const std::string_view kept = cache.keep(scratch.group);
  size_t start = kept.size() - records.size();
  for (Rule& rule : rules) start += std::exchange(rule.record, kept.substr(0, start)).size();
}

void Grammar::select_in_group(ByteReader& groups, Scratch& scratch, std::vector<Rule>& best) const {
  TableRule& stored = scratch.stored;
  std::vector<Symbol>& symbols = scratch.symbols;
  const RunNames& run = *scorer_.names();
  const bool lm_only_lowers = scorer_.lm_only_lowers();
  const char* group_start = groups.rest().data();
  ByteReader group = table_->reader(groups.string());

  best.clear();  // a heap with the worst on top
  for (uint32_t left = table_->read_group_head(group, stored); left > 0; --left) {
    const std::string_view record(group_start, group.rest().data());
    table_->read_rule_without_links(group, stored);
    Rule rule{run.weights[rules_feature_],
              0,
              static_cast<uint16_t>(stored.target.size()),
              0,
              symbols.data() + symbols.size(),
              this,
              record};
    for (const auto [id, value] : stored.features) {
      rule.score += run.weights[feature_ids_[id]] * value;
    }
    for (bool for_lm : {false, true}) {
      for (Symbol part : stored.target) {
        if (symbol::is_word(part)) {
          const WordId word = word_ids_[symbol::id(part)];
          part = symbol::word(for_lm ? scorer_.lm_id(word) : word);
        }
        symbols.push_back(part);
      }
    }
    scorer_.score_words(rule);
    const bool full = best.size() == table_limit_;
    if (full && lm_only_lowers && !is_better(rule, best.front())) continue;
    scorer_.estimate_lm(rule, full ? best.front().estimate() : -kInfinity);
    if (full && !is_better(rule, best.front())) continue;
    best.push_back(rule);
    std::ranges::push_heap(best, is_better);
    if (best.size() > table_limit_) {
      std::ranges::pop_heap(best, is_better);
      best.pop_back();
    }
  }
  std::ranges::sort_heap(best, is_better);
}

// Reads from the rule's start to the end of its group.
ByteReader Grammar::reader_at(const Rule& rule) const {
  ByteReader group = table_->reader(rule.record);
  const uint64_t size = group.varint();
  return table_->reader({start_of(rule), group.rest().data() + size});
}

void Grammar::append_features(const Rule& rule, std::vector<FeatureValue>& features) const {
  const size_t first = features.size();
  ByteReader reader = reader_at(rule);
  table_->append_features(reader, features);
  for (FeatureValue& feature : std::span(features).subspan(first)) {
    feature.id = feature_ids_[feature.id];
  }
  features.push_back({rules_feature_, 1});
}

// The result lasts until this thread's next call.
const TableRule& Grammar::read_whole(const Rule& rule) const {
  thread_local TableRule stored;
  ByteReader group = table_->reader({rule.record.data(), reader_at(rule).rest().end()});
  group.varint();
  table_->read_group_head(group, stored);
  group = reader_at(rule);
  table_->read_rule(group, stored);
  return stored;
}

RuleDetails Grammar::details(const Rule& rule) const {
  const TableRule& stored = read_whole(rule);
  return {format_sides(stored, table_->names(), table_->shape(), Escape::kNone), stored.alignment};
}

std::vector<WordLink> Grammar::links(const Rule& rule) const { return read_whole(rule).alignment; }

}  // namespace jointdec
