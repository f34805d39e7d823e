#include "decoder/decoder.h"

#include <algorithm>

#include "forest/kbest.h"

namespace jointdec {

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

bool Decoder::Search::widen() {
  if (beams_->breadth() == BeamSearch::kFull) return false;
  beams_->run(forest_, BeamSearch::kFull, stop_);
  return true;
}

std::vector<Translation> Decoder::Search::best_derivations(size_t count, bool with_derivations) {
  while (true) {
    const Hypergraph searched = graph({.margin = count == 1 ? 0 : kInfinity});
    KBest kbest(searched, KBest::kDistinctStrings);
    TranslationList found;
    while (found.size() < count) {
      const auto entry = kbest.find(searched.goal(), found.size(), stop_);
      if (!entry) break;
      found.add(to_translation(searched, kbest.derivation(*entry), entry->score, with_derivations));
    }
    if (found.size() < count && widen()) continue;
    // Rounding can put two nearly equal scores out of order.
    std::vector<Translation> best = found.take();
    std::ranges::stable_sort(best, std::greater(), &Translation::score);
    return best;
  }
}

}  // namespace jointdec
