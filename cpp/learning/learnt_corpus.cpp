#include "learning/learnt_corpus.h"

namespace jointdec {
namespace {

void map_new_words(const Vocabulary& own, const Vocabulary& guide, std::vector<WordId>& ids) {
  while (ids.size() < own.size()) ids.push_back(guide.find(own[ids.size()]));
}

}  // namespace

uint32_t LearntCorpus::add(std::string_view source, std::string_view target,
                           std::string_view links) {
  const uint32_t number = pairs_.size();
  pairs_.add(source, target, links, "", "");
  const TableNames &own = pairs_.names(), &trained = guide_->rules().names();
  map_new_words(own.source, trained.source, guide_sources_);
  map_new_words(own.target, trained.target, guide_targets_);

  SentencePair pair;
  pairs_.read(number, pair);
  lexicon_.add(pair, 1);
  first_cells_.push_back(cells_.size());
  append_outline(pair, PairAlignment(pair), guide_->extractor(), cells_);
  postings_.resize(own.source.size());
  for (WordId word : pair.source) {
    std::vector<uint32_t>& list = postings_[word];
    if (list.empty() || list.back() != number) list.push_back(number);
  }
  return number;
}

void LearntCorpus::retire(uint32_t number) {
  SentencePair pair;
  pairs_.read(number, pair);
  lexicon_.add(pair, -1);
  for (WordId word : pair.source) std::erase(postings_[word], number);
}

}  // namespace jointdec
