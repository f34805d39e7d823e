#include "decoder/decoder.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "forest/kbest.h"

namespace jointdec {
namespace {

// How much of the search graph max-translation decoding sums over.
constexpr size_t kSummedEdgesPerWord = 20;
constexpr size_t kSummedStrings = 6;
constexpr double kMaxListBreadth = 8;

}  // namespace

Decoder::Search::Search(const Decoder& decoder, const Source& source, const Stop& stop)
    : decoder_(decoder), stop_(stop), forest_(decoder.forest(source, stop, decoder.pop_limit_)) {
  if (const std::lock_guard lock(decoder.idle_mutex_); decoder.idle_.empty()) {
    beams_ =
        std::make_unique<BeamSearch>(decoder.names(), decoder.models_->lms(), decoder.pop_limit_);
  } else {
    beams_ = std::move(decoder.idle_.back());
    decoder.idle_.pop_back();
  }
  beams_->run(forest_, BeamSearch::kNarrow, stop);
}

Decoder::Search::~Search() {
  beams_->release();
  const std::lock_guard lock(decoder_.idle_mutex_);
  decoder_.idle_.push_back(std::move(beams_));
}

StringSums Decoder::Search::sums(uint32_t breadth) const {
  if (decoder_.pop_limit_ == 0) return sum_by_string(graph(), 0, stop_);
  const size_t words = forest_.context->source.size();
  const size_t edges = breadth * (decoder_.pop_limit_ + kSummedEdgesPerWord * words);
  return sum_by_string(beams_->graph({.edges = edges}), breadth * kSummedStrings, stop_);
}

std::vector<Translation> Decoder::Search::translations(Mode mode, size_t count,
                                                       bool with_derivations) {
  std::vector<Translation> found = list(mode, count, with_derivations);
  if (found.size() == count || beams_->breadth() == BeamSearch::kFull) return found;
  found.clear();
  beams_->run(forest_, BeamSearch::kFull, stop_);
  return list(mode, count, with_derivations);
}

std::vector<Translation> Decoder::Search::list(Mode mode, size_t count,
                                               bool with_derivations) const {
  TranslationList found;
  std::unordered_set<uint64_t> summed;
  if (mode == Mode::kMaxTranslation) {
    // A list needs more strings summed than one translation does.
    const StringSums all = sums(std::min(std::ceil(std::sqrt(count)), kMaxListBreadth));
    KBest kbest(all.graph, KBest::kAllDerivations);
    for (const auto [node, log_mass] : all.translations | std::views::take(count)) {
      const KBest::Entry best = *kbest.find(node, 0, stop_);
      summed.insert(best.string.key());
      found.add(to_translation(all.graph, kbest.derivation(best), log_mass, with_derivations));
    }
    if (found.size() == count) return found.take();
  }
  // Under max-translation, a string that was not summed has its best derivation as a lower bound.
  const Hypergraph searched = beams_->graph({.margin = count == 1 ? 0 : kInfinity});
  KBest kbest(searched, KBest::kDistinctStrings);
  for (size_t rank = 0; rank < count; ++rank) {
    const auto entry = kbest.find(searched.goal(), rank, stop_);
    if (!entry) break;
    if (summed.contains(entry->string.key())) continue;
    found.add(to_translation(searched, kbest.derivation(*entry), entry->score, with_derivations));
  }
  std::vector<Translation> best = found.take();
  std::ranges::stable_sort(best, std::greater(), &Translation::score);
  best.resize(std::min(count, best.size()));
  return best;
}

}  // namespace jointdec
