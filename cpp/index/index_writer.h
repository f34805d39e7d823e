#pragma once

#include <span>
#include <string>
#include <vector>

#include "extraction/extractor.h"
#include "extraction/lexicon.h"
#include "index/stored_node.h"
#include "index/target_counts.h"

namespace jointdec {

// These trade the size of an index against the time that decoding takes.
struct IndexLimits {
  uint32_t listed_pairs = 64;  // A prefix that more pairs have is common.
  uint32_t rare_count = 32;    // The rules of a source side that was seen more often are stored.
  uint32_t kept_rules = 60;    // the most that are stored of one group
};

// Writes an index in one pass over the rules. It holds only those of the current source side, and
// the children of its prefixes.
class IndexWriter {
 public:
  IndexWriter(const Corpus& corpus, const Extractor& extractor, const IndexLimits& limits,
              TargetCountsWriter targets, std::string path);

  // Rules must come in the order of a table. `pairs` has them, in rising order, and may be cut to
  // one more than `listed_pairs`. A rule that the table leaves out still counts for its side.
  void add(const TableRule& rule, const RuleCounts& counts, std::span<const uint32_t> pairs,
           bool is_in_table);
  // With an empty path the index is made in memory, and this returns it.
  std::string finish(const Lexicon& lexicon, const CountsOfCounts& seen);

 private:
  struct Candidate {
    float score;
    size_t begin, end;  // in group_bytes_
  };
  struct OpenNode {
    std::vector<uint32_t> pairs;
    std::vector<ChildToStore> children;
    std::string rules;
    uint64_t side_count = 0;
    bool is_cut = false;
  };

  void unite(std::vector<uint32_t>& pairs, std::span<const uint32_t> others);
  void close_group();
  uint64_t write(OpenNode& node, bool is_common);
  void close_nodes(size_t depth);

  const Corpus& corpus_;
  const Extractor& extractor_;
  const IndexLimits limits_;
  TargetCountsWriter targets_;
  PackedFileWriter file_;
  uint64_t rule_count_ = 0;
  std::vector<OpenNode> open_{1};  // the root, then one for each symbol of source_, then spare ones
  std::vector<Symbol> source_;
  std::vector<WordId> labels_;
  std::vector<Candidate> group_;
  std::string group_bytes_;
  std::vector<uint32_t> united_;
};

}  // namespace jointdec
