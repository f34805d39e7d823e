#include "extraction/corpus.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/tokens.h"
#include "extraction/target_labels.h"

namespace jointdec {
namespace {

using List = std::vector<uint32_t>;

List number_words(std::string_view sentence, Vocabulary& vocabulary) {
  std::vector<std::string_view> words;
  split_words(sentence, words);
  List ids;
  for (std::string_view word : words) ids.push_back(vocabulary.add(word));
  return ids;
}

std::vector<WordLink> parse_links(std::string_view text, size_t source_size, size_t target_size) {
  std::vector<std::string_view> fields;
  split_words(text, fields);
  std::vector<WordLink> links;
  for (std::string_view field : fields) {
    WordLink link{UINT32_MAX, UINT32_MAX};
    const char* end = field.data() + field.size();
    const char* dash = std::from_chars(field.data(), end, link.source).ptr;
    if (dash != end) std::from_chars(dash + 1, end, link.target);
    if (link.source >= source_size || link.target >= target_size) {
      throw Error("the link ", field, " does not fit its sentences");
    }
    links.push_back(link);
  }
  std::ranges::sort(links);
  links.erase(std::unique(links.begin(), links.end()), links.end());
  return links;
}

// A link is written as its step from the one before, which most often fits in a byte.
constexpr uint32_t kSourceSteps = 3;  // none, one word, or more, which a second number gives

void put_links(std::string& out, const std::vector<WordLink>& links) {
  put_varint(out, links.size());
  WordLink last{0, 0};
  for (const WordLink& link : links) {
    const uint64_t source = link.source - last.source;
    const uint64_t target = link.target >= last.target ? 2 * (link.target - last.target)
                                                       : 2 * (last.target - link.target) - 1;
    put_varint(out, target * kSourceSteps + std::min<uint64_t>(source, kSourceSteps - 1));
    if (source >= kSourceSteps - 1) put_varint(out, source);
    last = link;
  }
}

void read_links(ByteReader& reader, SentencePair& pair) {
  pair.links.resize(reader.count());
  WordLink last{0, 0};
  for (WordLink& link : pair.links) {
    const uint32_t steps = reader.below(UINT32_MAX);
    const uint32_t source = steps % kSourceSteps, target = steps / kSourceSteps;
    link.source = last.source + (source < kSourceSteps - 1 ? source : reader.below(UINT32_MAX));
    link.target = target % 2 ? last.target - (target + 1) / 2 : last.target + target / 2;
    reader.require(link.source < pair.source.size() && link.target < pair.target.size() &&
                   (last < link || &link == pair.links.data()));
    last = link;
  }
}

List flatten_tree(const Tree& tree, const List& words, Vocabulary& labels) {
  if (tree.empty()) return {};
  if (tree.nodes.back().span.end != words.size()) throw Error("a tree does not fit its sentence");
  constexpr uint32_t kCloseNode = UINT32_MAX;
  List symbols;
  for (List pending{tree.root()}; !pending.empty();) {
    const uint32_t id = pending.back();
    pending.pop_back();
    if (id == kCloseNode) {
      symbols.push_back(symbol::kClose);
    } else if (const Tree::Node& node = tree.nodes[id]; node.is_leaf()) {
      symbols.push_back(symbol::word(words[node.span.begin]));
    } else {
      symbols.push_back(symbol::open(labels.add(node.label)));
      pending.push_back(kCloseNode);
      pending.insert(pending.end(), node.children.rbegin(), node.children.rend());
    }
  }
  return symbols;
}

// The nodes keep their lists of children from the last tree, so that reading seldom allocates.
void read_tree(ByteReader& reader, const Vocabulary& labels, const Vocabulary& words,
               SymbolTree& tree) {
  reader.list(tree.symbols, UINT32_MAX);
  auto is_open = [](Symbol each) { return symbol::type(each) == symbol::kOpen; };
  tree.nodes.resize(std::ranges::count_if(tree.symbols, is_open));
  List open;
  for (uint32_t at = 0, word = 0, id = 0; at < tree.symbols.size(); ++at) {
    const Symbol current = tree.symbols[at];
    reader.require(at == 0 ? is_open(current) : !open.empty());
    if (symbol::is_word(current)) {
      reader.require(symbol::id(current) < words.size());
      ++word;
    } else if (current == symbol::kClose) {
      SymbolTree::Node& node = tree.nodes[open.back()];
      reader.require(word > node.span.begin);
      node.span.end = word;
      node.symbols.end = at + 1;
      open.pop_back();
    } else {
      reader.require(is_open(current) && symbol::id(current) < labels.size());
      if (open.empty()) open.reserve(tree.nodes.size());
      if (id > 0) tree.nodes[open.back()].children.push_back(id);
      SymbolTree::Node& node = tree.nodes[id];
      node.label = symbol::id(current), node.span.begin = word, node.symbols.begin = at;
      node.children.clear();
      open.push_back(id++);
    }
  }
  reader.require(open.empty());
}

}  // namespace

void Corpus::add(std::string_view source, std::string_view target, std::string_view links,
                 std::string_view source_tree, std::string_view target_tree) {
  auto read = [&](std::string_view text) { return text.empty() ? Tree() : parse_tree(text); };
  const Tree source_nodes = binarize(read(source_tree), direction_);
  const Tree target_nodes = read(target_tree);
  add_derived_labels(target_nodes, names_.labels);
  List source_words = number_words(source, names_.source);
  // A fragment must match leaves, in which a sentence's own -LRB- has become a parenthesis.
  for (const Tree::Node& node : source_nodes.nodes) {
    if (node.is_leaf() && node.span.begin < source_words.size()) {
      source_words[node.span.begin] = names_.source.add(node.label);
    }
  }
  const List target_words = number_words(target, names_.target);
  std::string record;
  put_list(record, flatten_tree(source_nodes, source_words, names_.source));
  put_list(record, source_nodes.empty() ? source_words : List());
  put_list(record, flatten_tree(target_nodes, target_words, names_.labels));
  put_list(record, target_nodes.empty() ? target_words : List());
  put_links(record, parse_links(links, source_words.size(), target_words.size()));
  add_record(record);
}

void Corpus::add_record(std::string_view record) {
  starts_.push_back(records_.append(record).size());
}

void Corpus::read(size_t index, SentencePair& pair) const {
  static const std::string name = "the corpus";
  read_pair({record(index), name}, names_, pair);
}

void read_pair(ByteReader record, const TableNames& names, SentencePair& pair) {
  auto read_side = [&](const Vocabulary& labels, const Vocabulary& known, SymbolTree& tree,
                       List& words) {
    read_tree(record, labels, known, tree);
    record.list(words, known.size());
    record.require(words.empty() || tree.symbols.empty());
    for (Symbol each : tree.symbols) {
      if (symbol::is_word(each)) words.push_back(symbol::id(each));
    }
  };
  read_side(names.source, names.source, pair.source_tree, pair.source);
  read_side(names.labels, names.target, pair.target_tree, pair.target);
  read_links(record, pair);
  pair.labels = &names.labels;
}

}  // namespace jointdec
