#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "decoder/shortlist.h"
#include "models/glossary.h"
#include "models/model_set.h"
#include "search/beam_search.h"

namespace jointdec {

// The pipeline from a sentence to its translations. Threads may share it.
class Decoder {
 public:
  // A pop limit of 0 means no limit.
  Decoder(std::shared_ptr<const ModelSet> models, uint32_t pop_limit)
      : models_(std::move(models)), pop_limit_(pop_limit) {}

  const RunNames& names() const { return models_->names(); }
  const ModelSet& models() const { return *models_; }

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
    const LanguageModels& lms() const { return decoder_.models_->lms(); }
    const BeamSearch& beams() const { return *beams_; }
    // The pruned search graph, with the language model.
    Hypergraph graph(HypergraphBuilder::Pruning pruning = {}) const {
      return beams_->graph(pruning);
    }
    uint32_t pop_limit() const { return decoder_.pop_limit_; }
    bool is_exact() const { return decoder_.pop_limit_ == 0; }
    // Searches again with the whole pop limit at every node. Returns false if the search already
    // did so.
    bool widen();
    // The `count` distinct translations with the best derivations, or as many as the search found.
    Shortlist best_derivations(size_t count) const;

   private:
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
