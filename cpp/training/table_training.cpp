#include "training/table_training.h"

#include <memory>
#include <mutex>

#include "base/parallel.h"
#include "grammar/table_writer.h"
#include "training/lexicon.h"
#include "training/record_sorter.h"
#include "training/rule_features.h"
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

void extract_rules(const Corpus& corpus, const Extractor& extractor, RecordSorter& occurrences,
                   const TrainingResources& resources, const Stop& stop) {
  const size_t tasks = (corpus.size() + kPairsPerTask - 1) / kPairsPerTask;
  parallel_for(tasks, resources.threads, [&](size_t task, size_t worker) {
    SentencePair pair;
    std::string record;
    const RuleSink sink = [&](const TableRule& rule) {
      by_target::encode(rule, record);
      occurrences.add(worker, record);
    };
    const size_t end = std::min(corpus.size(), (task + 1) * kPairsPerTask);
    for (size_t index = task * kPairsPerTask; index < end; ++index) {
      stop.check();
      corpus.read(index, pair);
      extractor.extract(pair, sink);
    }
    resources.advance(kPassShare / tasks);
  });
  occurrences.finish();
}

// A rule keeps its most frequent alignment, and of those the first in order.
CountsOfCounts count_rules(const RecordSorter& occurrences, const Lexicon& lexicon,
                           RecordSorter& rules, const TrainingResources& resources) {
  CountsOfCounts all_seen{};
  std::mutex mutex;
  parallel_for(RecordSorter::kShards, resources.threads, [&](size_t shard, size_t worker) {
    CountsOfCounts seen{};
    TableRule rule;
    std::string record;
    auto side_size = [](std::string_view each) { return by_target::prefixes(each).target_side; };
    for_each_group(occurrences, shard, side_size, [&](const RecordGroup& group) {
      uint64_t side_count = 0;
      for (size_t index = 0; index < group.size(); ++index) side_count += group.count(index);
      for (size_t index = 0; index < group.size();) {
        size_t best = index;
        const std::string_view key =
            group.record(index).substr(0, by_target::prefixes(group.record(index)).rule);
        uint64_t count = 0;
        for (; index < group.size() && group.record(index).starts_with(key); ++index) {
          count += group.count(index);
          if (group.count(index) > group.count(best)) best = index;
        }
        if (count <= seen.size()) ++seen[count - 1];
        by_target::decode(group.record(best), rule);
        by_source::encode(rule, {count, side_count, lexicon.weigh(rule)}, record);
        rules.add(worker, record);
      }
    });
    resources.advance(kPassShare * occurrences.share(shard));
    const std::lock_guard lock(mutex);
    for (size_t index = 0; index < seen.size(); ++index) all_seen[index] += seen[index];
  });
  rules.finish();
  return all_seen;
}

uint64_t write_rules(const RecordSorter& rules, const RuleFeatures& features,
                     const Extractor& extractor, TableWriter& writer,
                     const TrainingResources& resources) {
  uint64_t written = 0;
  TableRule rule;
  for (size_t shard = 0; shard < RecordSorter::kShards; ++shard) {
    for_each_group(rules, shard, by_source::source_side_size, [&](const RecordGroup& group) {
      uint64_t side_count = 0, most = 0;
      if (group.size() > 1) {
        for (size_t index = 0; index < group.size(); ++index) {
          const uint64_t count = by_source::decode(group.record(index), rule).rule;
          side_count += count;
          most = std::max(most, count);
        }
      }
      for (size_t index = 0; index < group.size(); ++index) {
        const RuleCounts counts = by_source::decode(group.record(index), rule);
        if (counts.rule < extractor.least_share * most) continue;
        if (extractor.drops_single_gapped && counts.rule == 1 && rule.arity() > 0) continue;
        features.fill(rule, counts, group.size() > 1 ? side_count : counts.rule);
        writer.add(rule);
        ++written;
      }
    });
    resources.advance(kPassShare * rules.share(shard));
  }
  return written;
}

}  // namespace

uint64_t train_table(const Corpus& corpus, const Extractor& extractor, const std::string& path,
                     const TrainingResources& resources, const Stop& stop) {
  // In the second pass each thread reads from one sorter and adds to the other.
  const size_t worker_bytes = resources.sort_bytes / resources.threads / 2;
  RecordSorter rules(resources.scratch_folder, resources.threads, worker_bytes, stop);
  CountsOfCounts seen;
  {
    RecordSorter occurrences(resources.scratch_folder, resources.threads, worker_bytes, stop);
    extract_rules(corpus, extractor, occurrences, resources, stop);
    seen = count_rules(occurrences, Lexicon(corpus, stop), rules, resources);
  }
  TableNames names = corpus.names();
  TableWriter writer(extractor.shape, path);
  const uint64_t written =
      write_rules(rules, RuleFeatures(seen, names.features), extractor, writer, resources);
  writer.finish(names);
  return written;
}

}  // namespace jointdec
