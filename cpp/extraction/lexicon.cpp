#include "extraction/lexicon.h"

#include <algorithm>

namespace jointdec {

void Lexicon::Side::add(WordId word, double count, bool is_null) {
  if (word >= links_.size()) links_.resize(word + 1), null_links_.resize(word + 1);
  links_[word] += count;
  if (is_null) null_links_[word] += count, all_null_links_ += count;
}

void Lexicon::add_link(WordId source, WordId target, double count) {
  const uint32_t place = places_.insert(key(source, target), entries_.size());
  if (place == entries_.size()) entries_.push_back({{source, target}, 0});
  entries_[place].count += count;
  source_.add(source, count, false);
  target_.add(target, count, false);
}

void Lexicon::add(const SentencePair& pair, double count) {
  std::vector<bool> source_aligned(pair.source.size()), target_aligned(pair.target.size());
  for (const auto [source, target] : pair.links) {
    source_aligned[source] = target_aligned[target] = true;
    add_link(pair.source[source], pair.target[target], count);
  }
  for (size_t at = 0; at < pair.source.size(); ++at) {
    if (!source_aligned[at]) source_.add(pair.source[at], count, true);
  }
  for (size_t at = 0; at < pair.target.size(); ++at) {
    if (!target_aligned[at]) target_.add(pair.target[at], count, true);
  }
}

Lexicon::Lexicon(const Corpus& corpus, const Stop& stop) {
  SentencePair pair;
  for (size_t index = 0; index < corpus.size(); ++index) {
    stop.check();
    corpus.read(index, pair);
    add(pair, 1);
  }
}

// It holds each side's list of null links, the number of entries, and for each source word the list
// of its entries. An entry is the step to its target word, doubled, and odd if a count follows.
void Lexicon::put(std::string& out) const {
  for (const Side* side : {&source_, &target_}) {
    put_list(out, {side->null_links_.begin(), side->null_links_.end()});
  }
  std::vector<Entry> sorted = entries_;
  std::ranges::sort(sorted, {}, &Entry::words);
  put_varint(out, sorted.size());
  for (WordId source = 0; source < source_.links_.size(); ++source) {
    const auto row =
        std::ranges::equal_range(sorted, source, {}, [](const Entry& e) { return e.words.source; });
    put_varint(out, row.size());
    WordId last = 0;
    for (const Entry& entry : row) {
      put_varint(out, 2 * uint64_t{entry.words.target - last} + (entry.count > 1));
      if (entry.count > 1) put_varint(out, entry.count);
      last = entry.words.target;
    }
  }
}

Lexicon::Lexicon(ByteReader stored, const TableNames& names) {
  for (Side* side : {&source_, &target_}) {
    const uint32_t words = stored.count();
    for (WordId word = 0; word < words; ++word) side->add(word, stored.varint(), true);
  }
  const uint32_t entry_count = stored.below(stored.rest().size() + 1);
  entries_.reserve(entry_count);
  places_.reserve(entry_count);
  for (WordId source = 0; source < source_.links_.size(); ++source) {
    uint64_t target = 0;
    for (uint32_t left = stored.count(); left > 0; --left) {
      const uint32_t step = stored.below(UINT32_MAX);
      stored.require((target += step / 2) < names.target.size());
      add_link(source, target, step % 2 ? stored.varint() : 1);
    }
  }
}

}  // namespace jointdec
