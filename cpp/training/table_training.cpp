#include "training/table_training.h"

#include <memory>
#include <mutex>

#include "base/parallel.h"
#include "extraction/lexicon.h"
#include "extraction/rule_features.h"
#include "grammar/table_writer.h"
#include "training/record_sorter.h"
#include "training/rule_record.h"

namespace jointdec {
namespace {

constexpr size_t kPairsPerTask = 128;
constexpr double kPassShare = 1.0 / 3;

// The records of one target side or source side, end to end.
class RecordGroup {
 public:
  void add(std::string_view record, uint64_t count) {
    items_.push_back({bytes_.size(), record.size(), count});
    bytes_.append(record);
  }
  // Whether a record with this side belongs elsewhere.
  bool ends_before(std::string_view side) const { return !bytes_.starts_with(side); }
  size_t size() const { return items_.size(); }
  std::string_view record(size_t index) const {
    return {&bytes_[items_[index].offset], items_[index].size};
  }
  uint64_t count(size_t index) const { return items_[index].count; }
  void clear() { bytes_.clear(), items_.clear(); }

 private:
  struct Item {
    size_t offset, size;
    uint64_t count;
  };

  std::string bytes_;
  std::vector<Item> items_;
};

template <class SideSize, class Visit>
void for_each_group(const RecordSorter& sorter, size_t shard, SideSize side_size, Visit visit) {
  RecordGroup group;
  sorter.read(shard, [&](std::string_view record, uint64_t count) {
    if (group.size() > 0 && group.ends_before(record.substr(0, side_size(record)))) {
      visit(group);
      group.clear();
    }
    group.add(record, count);
  });
  if (group.size() > 0) visit(group);
}

void extract_rules(const Corpus& corpus, const Extractor& extractor, bool with_pairs,
                   RecordSorter& occurrences, const TrainingResources& resources,
                   const Stop& stop) {
  const size_t tasks = (corpus.size() + kPairsPerTask - 1) / kPairsPerTask;
  parallel_for(tasks, resources.threads, [&](size_t task, size_t worker) {
    SentencePair pair;
    std::string record;
    uint32_t index = task * kPairsPerTask;
    const RuleSink sink = [&](const TableRule& rule) {
      by_target::encode(rule, with_pairs ? std::optional(index) : std::nullopt, record);
      occurrences.add(worker, record);
    };
    const size_t end = std::min(corpus.size(), (task + 1) * kPairsPerTask);
    for (; index < end; ++index) {
      stop.check();
      corpus.read(index, pair);
      extractor.extract(pair, sink);
    }
    resources.advance(kPassShare / tasks);
  });
  occurrences.finish();
}

// What the first two passes find out. The rules themselves wait on disk, in the order of a table.
class CountedRules {
 public:
  // Each rule gets the numbers of up to `most_pairs` of the pairs that have it.
  CountedRules(const Corpus& corpus, const Extractor& extractor, size_t most_pairs,
               const TrainingResources& resources, const Stop& stop)
      : lexicon(corpus, stop),
        extractor_(extractor),
        most_pairs_(most_pairs),
        resources_(resources),
        rules_(resources.scratch_folder, resources.threads, worker_bytes(), stop) {
    RecordSorter occurrences(resources.scratch_folder, resources.threads, worker_bytes(), stop);
    extract_rules(corpus, extractor, most_pairs > 0, occurrences, resources, stop);
    parallel_for(RecordSorter::kShards, resources.threads,
                 [&](size_t shard, size_t worker) { count_shard(occurrences, shard, worker); });
    rules_.finish();
  }

  // Calls visit(rule, counts, side_count, pairs, is_in_table), and returns how many were.
  template <class Visit>
  uint64_t for_each_rule(Visit visit) const {
    uint64_t in_table = 0;
    TableRule rule;
    std::vector<uint32_t> pairs;
    for (size_t shard = 0; shard < RecordSorter::kShards; ++shard) {
      for_each_group(rules_, shard, by_source::source_side_size, [&](const RecordGroup& group) {
        uint64_t side_count = 0, most = 0;
        for (size_t index = 0; group.size() > 1 && index < group.size(); ++index) {
          const uint64_t count = by_source::decode(group.record(index), rule, pairs).rule;
          side_count += count;
          most = std::max(most, count);
        }
        for (size_t index = 0; index < group.size(); ++index) {
          const RuleCounts counts = by_source::decode(group.record(index), rule, pairs);
          const bool is_kept = counts.rule >= extractor_.least_share * most;
          visit(rule, counts, std::max(side_count, counts.rule), pairs, is_kept);
          in_table += is_kept;
        }
      });
      resources_.advance(kPassShare * rules_.share(shard));
    }
    return in_table;
  }

  const Lexicon lexicon;
  CountsOfCounts seen{};
  // With `most_pairs` above 0, the keys and counts of the target sides that have several rules.
  std::vector<std::pair<uint64_t, uint64_t>> shared_targets;

 private:
  // In the second pass each thread reads from one sorter and adds to the other.
  size_t worker_bytes() const { return resources_.sort_bytes / resources_.threads / 2; }

  void count_shard(const RecordSorter& occurrences, size_t shard, size_t worker) {
    CountsOfCounts own_seen{};
    decltype(shared_targets) own_targets;
    TableRule rule;
    std::vector<uint32_t> pairs;
    std::string record;
    auto side_size = [](std::string_view each) { return by_target::prefixes(each).target_side; };
    for_each_group(occurrences, shard, side_size, [&](const RecordGroup& group) {
      uint64_t side_count = 0, count = 0;
      for (size_t index = 0; index < group.size(); ++index) side_count += group.count(index);
      for (size_t index = 0; index < group.size();) {
        count = read_rule(group, index, rule, pairs);
        if (count <= own_seen.size()) ++own_seen[count - 1];
        by_source::encode(rule, {count, side_count, lexical_weights(rule, lexicon)}, pairs, record);
        rules_.add(worker, record);
      }
      if (most_pairs_ > 0 && count < side_count) {
        own_targets.emplace_back(target_side_key(rule), side_count);
      }
    });
    resources_.advance(kPassShare * occurrences.share(shard));
    const std::lock_guard lock(mutex_);
    for (size_t index = 0; index < seen.size(); ++index) seen[index] += own_seen[index];
    shared_targets.insert(shared_targets.end(), own_targets.begin(), own_targets.end());
  }

  // Reads the records of the rule at `index`, and returns its count. The rule keeps its most
  // frequent alignment, and of those the first in order.
  uint64_t read_rule(const RecordGroup& group, size_t& index, TableRule& rule,
                     std::vector<uint32_t>& pairs) const {
    auto continues = [&](std::string_view start) {
      return index < group.size() && group.record(index).starts_with(start);
    };
    const std::string_view first = group.record(index);
    std::string_view best;
    uint64_t count = 0, best_count = 0;
    pairs.clear();
    for (const auto key = first.substr(0, by_target::prefixes(first).rule); continues(key);) {
      const by_target::Prefixes prefixes = by_target::prefixes(group.record(index));
      const std::string_view aligned = group.record(index).substr(0, prefixes.links);
      uint64_t aligned_count = 0;
      for (; continues(aligned); ++index) {
        aligned_count += group.count(index);
        if (most_pairs_ > 0) pairs.push_back(by_target::pair_of(group.record(index), prefixes));
      }
      if (aligned_count > best_count) best = aligned, best_count = aligned_count;
      count += aligned_count;
    }
    std::ranges::sort(pairs);
    pairs.resize(std::min<size_t>(std::ranges::unique(pairs).begin() - pairs.begin(), most_pairs_));
    by_target::decode(best, rule);
    return count;
  }

  const Extractor& extractor_;
  const size_t most_pairs_;
  const TrainingResources& resources_;
  RecordSorter rules_;
  std::mutex mutex_;
};

}  // namespace

uint64_t train_table(const Corpus& corpus, const Extractor& extractor, const std::string& path,
                     const TrainingResources& resources, const Stop& stop) {
  const CountedRules rules(corpus, extractor, 0, resources, stop);
  const RuleFeatures features(rules.seen);
  TableWriter writer(extractor.shape, path);
  const uint64_t count = rules.for_each_rule(
      [&](TableRule& rule, const RuleCounts& counts, uint64_t side_count, auto&, bool is_kept) {
        if (!is_kept) return;
        features.fill(rule, counts, side_count);
        writer.add(rule);
      });
  TableNames names = corpus.names();
  names.features = RuleFeatures::names();
  writer.finish(names);
  return count;
}

uint64_t train_index(const Corpus& corpus, const Extractor& extractor, const IndexLimits& limits,
                     const std::string& path, const TrainingResources& resources,
                     const Stop& stop) {
  CountedRules rules(corpus, extractor, limits.listed_pairs + size_t{1}, resources, stop);
  IndexWriter writer(corpus, extractor, limits, TargetCountsWriter(std::move(rules.shared_targets)),
                     path);
  const uint64_t count = rules.for_each_rule(
      [&](const TableRule& rule, const RuleCounts& counts, uint64_t, auto& pairs, bool is_kept) {
        writer.add(rule, counts, pairs, is_kept);
      });
  writer.finish(rules.lexicon, rules.seen);
  return count;
}

}  // namespace jointdec
