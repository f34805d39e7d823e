// The second pass: a run's TranslationFeatures under its weights.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/hash_index.h"
#include "features/translation_feature.h"

namespace jointdec {

// Threads may share it.
class Reranker {
 public:
  using Named = std::pair<std::string, std::shared_ptr<const TranslationFeature>>;

  // A value is called `FEATURE.VALUE`. A missing weight is 0.
  Reranker(std::vector<Named> features, const std::map<std::string, double>& weights);

  // Of the dense values. The first is the weighted sum of the sparse ones. Then come the length and
  // the language models' scores, whose best weights are not the search's once other features judge
  // the same words.
  const std::vector<std::string>& names() const { return names_; }

  struct Values {
    double score = 0;  // weights · values
    std::vector<double> dense;
    std::vector<uint32_t> sparse;  // ids in Sentence::sparse_names(), once for each occurrence
  };

  // Scores the translations of one sentence, on one thread.
  class Sentence final : private FeatureValues {
   public:
    Sentence(const Reranker& reranker, const ForestContext& context);

    Values score(const Hypergraph& graph, const Derivation& derivation);
    const Vocabulary& sparse_names() const { return sparse_names_; }

   private:
    void add(size_t index, double value) override;
    void count(std::initializer_list<std::string_view> parts) override;
    void spell(const Hypergraph& graph, const Derivation& derivation, uint32_t at);
    const std::vector<WordLink>& links_of(const Rule& rule);

    const Reranker& reranker_;
    std::vector<std::unique_ptr<TranslationFeature::Scorer>> scorers_;
    Vocabulary sparse_names_;
    std::vector<double> sparse_weights_;
    HashIndex rule_ids_;
    std::vector<std::vector<WordLink>> rule_links_;

    // The state of the current candidate.
    Values values_;
    size_t feature_ = 0;
    std::vector<uint32_t> ends_, positions_;
    std::vector<Span> gaps_;
    std::vector<WordId> words_;
    std::vector<WordLink> links_;
    std::string name_;
  };

 private:
  std::vector<Named> features_;
  std::vector<size_t> first_values_;  // by feature, among the dense values
  std::vector<std::string> names_;
  std::vector<double> weights_;
  Vocabulary sparse_names_;
  std::vector<double> sparse_weights_;
};

}  // namespace jointdec
