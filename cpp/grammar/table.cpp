#include "grammar/table.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/file_image.h"
#include "base/limits.h"
#include "grammar/table_format.h"

namespace jointdec {

using namespace table_format;

constexpr size_t kChildBytes = sizeof(Symbol) + kOffsetBytes;
constexpr size_t kHeaderBytes = kMagic.size() + sizeof(kVersion) + sizeof(SourceShape);
constexpr size_t kMostVarintBytes = 10;

std::shared_ptr<Table> Table::open(const std::string& path) {
  const auto file = std::make_shared<FileImage>(path);
  return std::shared_ptr<Table>(new Table(file, file.get(), file->bytes(), path));
}

std::shared_ptr<Table> Table::from_bytes(std::string bytes, std::string name) {
  const auto kept = std::make_shared<std::string>(std::move(bytes));
  return std::shared_ptr<Table>(new Table(kept, nullptr, *kept, std::move(name)));
}

Table::Table(std::shared_ptr<const void> storage, const FileImage* file, std::string_view bytes,
             std::string name)
    : storage_(std::move(storage)), file_(file), bytes_(bytes), name_(std::move(name)) {
  ByteReader header(load(bytes_.substr(0, kHeaderBytes)), name_);
  header.require(header.take(kMagic.size()) == kMagic);
  if (const uint32_t version = header.fixed<uint32_t>(); version != kVersion) {
    throw Error(name_, ": the table has format ", version, ", and this jointdec reads format ",
                kVersion, "; upgrade jointdec");
  }
  shape_ = header.fixed<SourceShape>();
  header.require(shape_ <= SourceShape::kTree && bytes_.size() >= kHeaderBytes + kFooterBytes);

  ByteReader footer(load(bytes_.substr(bytes_.size() - kFooterBytes)), name_);
  footer.require(bytes_.ends_with(kMagic));
  rule_count_ = footer.fixed<uint64_t>();
  const uint64_t root = footer.fixed<uint64_t>();
  read_names_and_checksums(footer.fixed<uint64_t>());
  root_ = node_at(root);
  Node node = root_;
  while (node.group_count == 0 && node.child_count > 0) node = child_at(node, 0);
  if (node.group_count == 0) return;
  ByteReader all = groups(node), group = next_group(all);
  read_group_head(group, first_rule_);
}

std::string_view Table::load(std::string_view part) const {
  return file_ ? file_->load(part) : part;
}

void Table::read_names_and_checksums(uint64_t offset) {
  const std::string_view footer = bytes_.substr(bytes_.size() - kFooterBytes);
  ByteReader in({bytes_.data(), footer.data()}, name_);
  const char* start = bytes_.data() + in.take(offset).size();
  load(in.rest());
  for (Vocabulary* list : {&names_.source, &names_.target, &names_.labels, &names_.features}) {
    const uint32_t count = in.below(in.rest().size() + 1);
    for (uint32_t id = 0; id < count; ++id) {
      const std::string_view word = in.string();
      in.require(!word.empty() && is_utf8(word) && list->add(word) == id);
    }
  }
  body_ = {bytes_.data(), in.rest().data()};
  if (in.rest().empty()) {  // without checksums, no block would be loaded later
    load(body_);
    return;
  }
  checker_ = BlockChecker(body_, in.take(BlockChecker::size_for(body_.size())).data(), file_);
  std::string of_footer;
  put_checksums(of_footer, footer);
  in.require(in.rest() == of_footer && checker_.is_sound(body_.data(), body_.data() + 1) &&
             checker_.is_sound(start, body_.data() + body_.size()));
}

void Table::check(const Stop& stop) const {
  for (size_t at = 0; at < body_.size(); at += kChecksumBlockBytes) {
    stop.check();
    ByteReader(bytes_, name_).require(checker_.is_sound(&body_[at], &body_[at] + 1));
  }
}

bool Table::suits(const Kind& kind) const {
  return shape_ == kind.shape && (rule_count_ == 0 || has_labels() == kind.has_labels) &&
         (kind.has_tails || !child(root_, symbol::kGap));
}

ByteReader Table::reader_at(const char* position) const {
  return {bytes_.substr(position - bytes_.data()), name_};
}

Table::Node Table::node_at(uint64_t offset) const {
  ByteReader reader(bytes_, name_);
  reader.take(offset);
  reader.require(checker_.is_sound_ahead(reader.rest().data(), 2 * kMostVarintBytes));
  Node node;
  node.child_count = reader.count();
  node.group_count = reader.count();
  node.symbols = reader.take(node.child_count * kChildBytes).data();
  reader.require(checker_.is_sound(bytes_.data() + offset, reader.rest().data()));
  return node;
}

Table::Node Table::child_at(Node node, uint32_t index) const {
  uint64_t offset = 0;
  std::memcpy(&offset, node.symbols + node.child_count * sizeof(Symbol) + index * kOffsetBytes,
              kOffsetBytes);
  const Node child = node_at(offset);
  ByteReader(bytes_, name_).require(child.symbols < node.symbols);
  return child;
}

Table::Node Table::child(Node node, Symbol symbol) const {
  if (node.child_count == 0) return {};
  uint32_t first = 0;
  for (uint32_t count = node.child_count; count > 1; count -= count / 2) {
    first += symbol_at(node, first + count / 2) <= symbol ? count / 2 : 0;
  }
  return symbol_at(node, first) == symbol ? child_at(node, first) : Node();
}

ByteReader Table::groups(Node node) const {
  return reader_at(node.symbols + node.child_count * kChildBytes);
}

ByteReader Table::next_group(ByteReader& groups) const {
  const char* start = groups.rest().data();
  groups.require(checker_.is_sound_ahead(start, kMostVarintBytes));
  const std::string_view group = groups.string();
  groups.require(checker_.is_sound(start, groups.rest().data()));
  return {group, name_};
}

// Checks a source side against the forms in table_rule.h. It does not check that a fragment's
// brackets match.
bool Table::is_source_side(const std::vector<Symbol>& source) const {
  const bool is_tree = shape_ == SourceShape::kTree;
  const bool is_flat = is_tree && source.size() > 1 && source[1] == symbol::kFlat;
  auto is_allowed = [&](Symbol part) {
    const symbol::Type type = symbol::type(part);
    if (type == symbol::kMark)
      return is_tree ? !is_flat && part == symbol::kClose : part == symbol::kGap;
    return symbol::id(part) < names_.source.size() &&
           (type == symbol::kWord || (is_tree && !(is_flat && type == symbol::kOpen)));
  };
  if (source.empty()) return false;
  if (is_tree &&
      (symbol::type(source[0]) != symbol::kOpen || symbol::id(source[0]) >= names_.source.size()))
    return false;
  return std::all_of(source.begin() + is_tree + is_flat, source.end(), is_allowed);
}

uint32_t Table::read_group_head(ByteReader& group, TableRule& rule) const {
  rule.source.resize(group.below(limits::kRuleSymbols + 1));
  for (Symbol& symbol : rule.source) symbol = group.below(UINT32_MAX);
  group.require(is_source_side(rule.source));
  rule.labels.resize(group.below(limits::kRuleSymbols + 2));
  for (WordId& label : rule.labels) label = group.below(names_.labels.size());
  group.require(rule.labels.empty() || rule.labels.size() == rule.arity() + 1);
  const uint32_t count = group.count();
  group.require(count > 0);
  return count;
}

void Table::append_features(ByteReader& group, std::vector<FeatureValue>& features) const {
  for (uint32_t left = group.count(); left > 0; --left) {
    features.push_back({group.below(names_.features.size()), group.fixed<float>()});
    group.require(std::isfinite(features.back().value));
  }
}

void Table::read_features_and_target(ByteReader& group, TableRule& rule) const {
  rule.features.clear();
  append_features(group, rule.features);
  rule.target.resize(group.below(limits::kRuleSymbols + 1));
  for (Symbol& symbol : rule.target) {
    symbol = group.below(UINT32_MAX);
    group.require(!symbol::is_word(symbol) || symbol::id(symbol) < names_.target.size());
  }
  group.require(rule.uses_each_tail_once());
}

void Table::read_rule_without_links(ByteReader& group, TableRule& rule) const {
  read_features_and_target(group, rule);
  for (uint64_t left = 2 * uint64_t{group.count()}; left > 0; --left) group.varint();
}

void Table::read_rule(ByteReader& group, TableRule& rule) const {
  read_features_and_target(group, rule);
  rule.alignment.resize(group.count());
  const size_t source_words = std::ranges::count_if(rule.source, symbol::is_word);
  const size_t target_words = std::ranges::count_if(rule.target, symbol::is_word);
  for (WordLink& link : rule.alignment) {
    link = {group.below(source_words), group.below(target_words)};
  }
}

void Table::for_each_rule(const std::function<void(const TableRule&)>& visit) const {
  TableRule rule;
  size_t node_count = 0;
  for (std::vector<Node> agenda{root_}; !agenda.empty();) {
    const Node node = agenda.back();
    agenda.pop_back();
    ByteReader all = groups(node);
    all.require(++node_count < bytes_.size());  // damaged nodes could share their children
    for (uint32_t i = 0; i < node.group_count; ++i) {
      ByteReader group = next_group(all);
      for (uint32_t left = read_group_head(group, rule); left > 0; --left) {
        read_rule(group, rule);
        visit(rule);
      }
    }
    for (uint32_t i = node.child_count; i-- > 0;) agenda.push_back(child_at(node, i));
  }
}

}  // namespace jointdec
