#include "decoder/decoder.h"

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

Shortlist Decoder::Search::best_derivations(size_t count) const {
  Shortlist list(graph({.margin = count == 1 ? 0 : kInfinity}));
  KBest kbest(list.graph, KBest::kDistinctStrings);
  while (list.entries.size() < count) {
    const auto entry = kbest.find(list.graph.goal(), list.entries.size(), stop_);
    if (!entry) break;
    list.add({kbest.derivation(*entry), entry->score});
  }
  list.sort();  // Rounding can put two nearly equal scores out of order.
  return list;
}

}  // namespace jointdec
