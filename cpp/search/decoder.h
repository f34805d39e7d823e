#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "forest/derivation.h"
#include "forest/result_size.h"
#include "forest/string_sums.h"
#include "models/glossary.h"
#include "models/model_set.h"
#include "search/beam_search.h"

namespace jointdec {

enum class Mode { kMaxDerivation, kMaxTranslation, kConsensus };

struct Translation {
  std::string text;
  double score;
  std::vector<double> features;            // of its best derivation, by id
  std::vector<DerivationStep> derivation;  // empty unless asked for
  std::vector<uint32_t> table_rules;       // how many that derivation has, by model
  std::vector<double> consensus = {};      // the features of consensus decoding, under that mode
};

// Throws Error when it grows past the limit.
class TranslationList {
 public:
  Translation& add(Translation translation);
  size_t size() const { return entries_.size(); }
  std::vector<Translation> take() { return std::move(entries_); }

 private:
  std::vector<Translation> entries_;
  ResultSize size_{"ask for fewer translations"};
};

// The pipeline from a sentence to its translations. Threads may share it.
class Decoder {
 public:
  // A pop limit of 0 is none.
  Decoder(std::shared_ptr<const ModelSet> models, uint32_t pop_limit)
      : models_(std::move(models)), pop_limit_(pop_limit) {}

  const RunNames& names() const { return models_->names(); }
  const ModelSet& models() const { return *models_; }
  uint32_t pop_limit() const { return pop_limit_; }

  // What the models match, before the language model: all of it, unless there is a limit.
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
    // Distinct, best first. If the search was too narrow for `count`, it is widened.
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
  mutable std::vector<std::unique_ptr<BeamSearch>> idle_;  // with their memory, for reuse
};

Translation to_translation(const Hypergraph& graph, const Derivation& derivation, double score,
                           bool with_derivation);

}  // namespace jointdec
