#include "training/corpus.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/tokens.h"
#include "grammar/bytes.h"
#include "training/target_labels.h"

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

// Returns the links as one list, in which source and target positions alternate.
List parse_links(std::string_view text, size_t source_size, size_t target_size) {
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
  List positions;
  for (const WordLink& link : links) positions.insert(positions.end(), {link.source, link.target});
  return positions;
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

void read_list(ByteReader& reader, List& list) {
  list.resize(reader.varint());
  for (uint32_t& value : list) value = static_cast<uint32_t>(reader.varint());
}

void read_tree(ByteReader& reader, SymbolTree& tree) {
  read_list(reader, tree.symbols);
  tree.nodes.clear();
  List open;
  for (uint32_t at = 0, word = 0; at < tree.symbols.size(); ++at) {
    const Symbol current = tree.symbols[at];
    if (symbol::is_word(current)) {
      ++word;
    } else if (current == symbol::kClose) {
      tree.nodes[open.back()].span.end = word;
      tree.nodes[open.back()].symbols.end = at + 1;
      open.pop_back();
    } else {
      const auto id = static_cast<uint32_t>(tree.nodes.size());
      if (!open.empty()) tree.nodes[open.back()].children.push_back(id);
      open.push_back(id);
      tree.nodes.push_back({symbol::id(current), {word, word}, {at, at}, {}});
    }
  }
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
  std::string bytes;
  for (const List& list :
       {source_words, target_words, parse_links(links, source_words.size(), target_words.size()),
        flatten_tree(source_nodes, source_words, names_.source),
        flatten_tree(target_nodes, target_words, names_.labels)}) {
    put_varint(bytes, list.size());
    for (uint32_t value : list) put_varint(bytes, value);
  }
  pairs_.push_back(bytes);  // a copy has no spare capacity
}

void Corpus::read(size_t index, SentencePair& pair) const {
  const std::string name = "the corpus";
  ByteReader reader(pairs_[index], name);
  read_list(reader, pair.source);
  read_list(reader, pair.target);
  pair.links.resize(reader.varint() / 2);
  for (WordLink& link : pair.links) {
    link = {reader.below(pair.source.size()), reader.below(pair.target.size())};
  }
  read_tree(reader, pair.source_tree);
  read_tree(reader, pair.target_tree);
  pair.labels = &names_.labels;
}

}  // namespace jointdec
