#include "index/index.h"

#include <numeric>

#include "grammar/table.h"
#include "grammar/table_format.h"
#include "index/corpus_cursor.h"
#include "index/stored_node.h"

namespace jointdec {

using table_format::kOffsetBytes;

class Index::IndexCursor final : public CorpusCursor {
 public:
  IndexCursor(const Index& index, const Stop& stop)
      : CorpusCursor(index.extractor(), stop,
                     index.file().string_at(index.directory_.first_node).rest()),
        index_(index) {}

  RuleSource::Groups rules(Node node, size_t table_limit) override {
    Prefix& prefix = prefix_at(node);
    const StoredNode stored(index_, prefix.stored);
    if (stored.has_rules() && (!stored.is_cut() || table_limit <= index_.directory_.kept_rules)) {
      spell(prefix);
      stored.read_rules(side_, extractor_.has_labels, rules_);
    } else {
      extract(prefix);
      for (auto& [rule, counts] : rules_.rules()) {
        counts.target_side = index_.targets_.count(rule, counts.rule);
      }
    }
    for (auto& [rule, counts] : rules_.rules()) {
      counts.lexical = lexical_weights(rule, index_.lexicon_);
      index_.features_.fill(rule, counts, rules_.side_count);
    }
    return {rules_.groups(), false};
  }

 private:
  void look_up(Prefix& prefix) override {
    const auto child = StoredNode(index_, prefix.parent->stored).child(prefix.symbol);
    if (!child) return;
    prefix.stored = child->node;
    prefix.list = child->pairs;
    if (prefix.parent->reach != Prefix::kCommon) return;
    prefix.reach = prefix.list.empty() ? Prefix::kCommon : Prefix::kListed;
    if (prefix.list.empty()) prefix.may_have_rules &= StoredNode(index_, prefix.stored).has_rules();
  }

  void list_pairs(const Prefix& prefix, std::vector<uint32_t>& pairs) override {
    pairs.resize(prefix.reach == Prefix::kCommon ? index_.pair_count() : 0);
    std::iota(pairs.begin(), pairs.end(), 0);
    uint32_t pair = 0;
    for (ByteReader steps = index_.reader(prefix.list); !steps.rest().empty();) {
      pairs.push_back(pair += steps.below(index_.pair_count() - pair));
    }
  }

  const Cell* outline(uint32_t pair) override {
    auto& [known, record] = index_.known_pairs_[pair];
    if (const Cell* cells = known.load(std::memory_order_acquire)) return cells;
    load(pair);
    cells_.clear();
    append_outline(pair_, alignment_, extractor_, cells_);
    const std::lock_guard lock(index_.arena_mutex_);
    // Sites point into an outline, so the first one that was made must stay the pair's.
    if (const Cell* cells = known.load(std::memory_order_relaxed)) return cells;
    Cell* cells = std::pmr::polymorphic_allocator<Cell>(&index_.arena_).allocate(cells_.size());
    std::ranges::uninitialized_copy(cells_, std::span(cells, cells_.size()));
    record = index_.record(pair).rest();
    known.store(cells, std::memory_order_release);
    return cells;
  }

  void read(uint32_t index, SentencePair& pair) override {
    const KnownPair& known = index_.known_pairs_[index];
    const bool is_known = known.outline.load(std::memory_order_acquire);
    read_pair(is_known ? index_.reader(known.record) : index_.record(index), index_.names(), pair);
  }

  // Only pairs with sites come here, and those have outlines.
  void prefetch(uint32_t pair) override {
    const std::string_view record = index_.known_pairs_[pair].record;
    __builtin_prefetch(record.data());
    __builtin_prefetch(record.data() + record.size());
  }

  const Index& index_;
  std::vector<Cell> cells_;
};

Index::Directory::Directory(const PackedFile& file) {
  ByteReader in = file.string_at(file.root());
  const std::string name(in.string());
  extractor = make_extractor(name, in.below(UINT32_MAX));
  in.require(extractor.shape == file.shape());
  for (uint64_t& count : seen) count = in.varint();
  kept_rules = in.below(UINT32_MAX);
  pair_count = in.below(file.bytes().size() / kOffsetBytes);
  for (uint64_t* offset : {&pairs, &lexicon, &targets, &first_node}) *offset = in.varint();
}

Index::Index(PackedFile packed)
    : PackedRules(std::move(packed)),
      directory_(file()),
      features_(directory_.seen),
      lexicon_(file().string_at(directory_.lexicon), names()),
      targets_(file(), directory_.targets),
      known_pairs_(pair_count()) {}

std::unique_ptr<RuleSource::Cursor> Index::cursor(const Stop& stop) const {
  return std::make_unique<IndexCursor>(*this, stop);
}

std::vector<Symbol> Index::first_symbols() const {
  return StoredNode(*this, file().string_at(directory_.first_node).rest()).symbols();
}

bool Index::suits(const Kind& kind) const {
  return shape() == kind.shape && extractor().has_labels == kind.has_labels &&
         (kind.has_tails || extractor().limits.gaps == 0);
}

ByteReader Index::record(uint32_t pair) const {
  const ByteReader place = file().part(directory_.pairs + pair * kOffsetBytes, kOffsetBytes);
  uint64_t offset = 0;
  std::memcpy(&offset, place.rest().data(), kOffsetBytes);
  return file().string_at(offset);
}

Corpus Index::corpus() const {
  Corpus corpus(names());
  SentencePair checked;
  for (uint32_t pair = 0; pair < pair_count(); ++pair) {
    read_pair(record(pair), names(), checked);
    corpus.add_record(record(pair).rest());
  }
  return corpus;
}

std::shared_ptr<PackedRules> open_rules(PackedFile file) {
  if (file.version() == table_format::kTableVersion)
    return std::make_shared<Table>(std::move(file));
  return std::make_shared<Index>(std::move(file));
}

}  // namespace jointdec
