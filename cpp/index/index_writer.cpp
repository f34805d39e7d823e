#include "index/index_writer.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "grammar/table_format.h"

namespace jointdec {
namespace {

// Ranks the rules of one source side, roughly as tuned weights do.
float usefulness(const RuleCounts& counts) {
  const float seen = std::log(counts.rule - 0.7);
  return seen + 0.25f * (counts.lexical.target_given_source + counts.lexical.source_given_target);
}

}  // namespace

IndexWriter::IndexWriter(const Corpus& corpus, const Extractor& extractor,
                         const IndexLimits& limits, TargetCountsWriter targets, std::string path)
    : corpus_(corpus),
      extractor_(extractor),
      limits_(limits),
      targets_(std::move(targets)),
      file_(table_format::kIndexVersion, extractor.shape, std::move(path)) {}

void IndexWriter::unite(std::vector<uint32_t>& pairs, std::span<const uint32_t> others) {
  if (pairs.size() > limits_.listed_pairs) return;
  united_.clear();
  std::ranges::set_union(pairs, others, std::back_inserter(united_));
  pairs.swap(united_);
}

void IndexWriter::add(const TableRule& rule, const RuleCounts& counts,
                      std::span<const uint32_t> pairs, bool is_in_table) {
  if (std::tie(rule.source, rule.labels) != std::tie(source_, labels_)) {
    close_group();
    close_nodes(std::ranges::mismatch(source_, rule.source).in1 - source_.begin());
    source_ = rule.source;
    labels_ = rule.labels;
    open_.resize(std::max(open_.size(), source_.size() + 1));
  }
  OpenNode& node = open_[source_.size()];
  unite(node.pairs, pairs);
  node.side_count += counts.rule;
  if (!is_in_table) return;
  ++rule_count_;
  targets_.check(rule, counts.rule, counts.target_side);
  const size_t begin = group_bytes_.size();
  put_counted_rule(group_bytes_, rule, counts);
  group_.push_back({usefulness(counts), begin, group_bytes_.size()});
}

void IndexWriter::close_group() {
  OpenNode& node = open_[source_.size()];
  if (group_.size() > limits_.kept_rules) {
    std::ranges::stable_sort(group_, std::greater(), &Candidate::score);
    group_.resize(limits_.kept_rules);
    std::ranges::sort(group_, {}, &Candidate::begin);
    node.is_cut = true;
  }
  for (const Candidate& each : group_) {
    node.rules.append(group_bytes_, each.begin, each.end - each.begin);
  }
  group_.clear();
  group_bytes_.clear();
}

// Returns the node's offset, or 0 if it has nothing to store.
uint64_t IndexWriter::write(OpenNode& node, bool is_common) {
  std::string rules;
  if (node.side_count > (is_common ? 0 : limits_.rare_count)) {
    put_side_count(rules, node.side_count, node.is_cut);
    rules += node.rules;
  }
  if (!is_common) {
    std::erase_if(node.children, [](const ChildToStore& child) { return child.node == 0; });
    for (ChildToStore& child : node.children) child.pairs.clear();
    if (rules.empty() && node.children.empty()) return 0;
  }
  return write_node(file_, rules, node.children);
}

void IndexWriter::close_nodes(size_t depth) {
  for (size_t at = source_.size(); at > depth; --at) {
    OpenNode &node = open_[at], &parent = open_[at - 1];
    const bool is_common = node.pairs.size() > limits_.listed_pairs;
    ChildToStore& child =
        parent.children.emplace_back(ChildToStore{source_[at - 1], write(node, is_common), {}});
    if (!is_common) put_pairs(child.pairs, node.pairs);
    unite(parent.pairs, node.pairs);
    node.pairs.clear(), node.children.clear(), node.rules.clear();
    node.side_count = 0, node.is_cut = false;
  }
}

std::string IndexWriter::finish(const Lexicon& lexicon, const CountsOfCounts& seen) {
  close_group();
  close_nodes(0);
  const uint64_t first_node = write(open_.front(), true);

  std::string offsets, stored_lexicon, directory;
  for (size_t pair = 0; pair < corpus_.size(); ++pair) {
    const uint64_t offset = file_.append_string(corpus_.record(pair));
    offsets.append(reinterpret_cast<const char*>(&offset), table_format::kOffsetBytes);
  }
  lexicon.put(stored_lexicon);
  put_string(directory, extractor_.name);
  put_varint(directory, extractor_.max_span);
  for (uint64_t count : seen) put_varint(directory, count);
  put_varint(directory, limits_.kept_rules);
  put_varint(directory, corpus_.size());
  put_varint(directory, file_.append(offsets));
  put_varint(directory, file_.append_string(stored_lexicon));
  put_varint(directory, targets_.write(file_));
  put_varint(directory, first_node);

  TableNames names = corpus_.names();
  names.features = RuleFeatures::names();
  return file_.finish(names, rule_count_, file_.append_string(directory));
}

}  // namespace jointdec
