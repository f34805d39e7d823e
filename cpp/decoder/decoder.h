#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "decoder/translation.h"
#include "forest/string_sums.h"
#include "models/glossary.h"
#include "models/model_set.h"
#include "search/beam_search.h"

namespace jointdec {

enum class Mode { kMaxDerivation, kMaxTranslation, kConsensus };

// The pipeline from a sentence to its translations. Threads may share it.
class Decoder {
 public:
  // A pop limit of 0 means no limit.
  Decoder(std::shared_ptr<const ModelSet> models, uint32_t pop_limit)
      : models_(std::move(models)), pop_limit_(pop_limit) {}

  const RunNames& names() const { return models_->names(); }
  const ModelSet& models() const { return *models_; }
  uint32_t pop_limit() const { return pop_limit_; }

  // Matches the rules, without the language model. With an `edge_limit` above 0, tree-targeted
  // models keep only about that many edges on each span.
  Forest forest(const Source& source, const Stop& stop, uint32_t edge_limit = 0) const {
    return source.terms.empty() ? models_->match(source, edge_limit, stop)
                                : match_with_terms(*models_, source, edge_limit, stop);
  }

  // One sentence, searched. It must not outlive its decoder.
  class Search {
   public:
    Search(const Decoder& decoder, const Source& source, const Stop& stop);
    ~Search();

    const Forest& forest() const { return forest_; }
    // The pruned search graph, with the language model.
    Hypergraph graph(HypergraphBuilder::Pruning pruning = {}) const {
      return beams_->graph(pruning);
    }
    // The sums of max-translation decoding. A `breadth` above 1 sums that many times more edges
    // and strings than decoding does.
    StringSums sums(uint32_t breadth = 1) const;
    // The best distinct translations, best first. If the narrow search found fewer than `count`,
    // the sentence is searched again in full.
    std::vector<Translation> translations(Mode mode, size_t count, bool with_derivations);

   private:
    std::vector<Translation> list(Mode mode, size_t count, bool with_derivations) const;

    const Decoder& decoder_;
    const Stop& stop_;
    Forest forest_;
    std::unique_ptr<BeamSearch> beams_;
  };

 private:
  std::shared_ptr<const ModelSet> models_;
  uint32_t pop_limit_;
  mutable std::mutex idle_mutex_;
  // Finished searches are kept, so that the next sentence reuses their memory.
  mutable std::vector<std::unique_ptr<BeamSearch>> idle_;
};

}  // namespace jointdec
