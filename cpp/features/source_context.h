// The feature `M.context`: a model's rules, scored again at each place where they match.
#pragma once

#include <memory>

#include "base/stop.h"
#include "features/context_network.h"
#include "forest/forest.h"

namespace jointdec {

// A rule's value is the sum, over its source units, of the log probability that the network gives
// to the target units linked to each. It depends on the source alone, so the search needs no state.
class SourceContext {
 public:
  SourceContext(std::shared_ptr<const ContextEnsemble> ensemble, int model, uint32_t feature)
      : ensemble_(std::move(ensemble)), origin_(model, feature) {}

  // Gives each bundle of the model's table rules its own copies of them, best first.
  void rescore(Forest& forest, const Stop& stop) const;

 private:
  // A copy's record holds the rule that it was made from, and the feature's value.
  class Origin final : public RuleOrigin {
   public:
    Origin(int model, uint32_t feature) : RuleOrigin(RuleKind::kTable, model), feature(feature) {}
    void append_features(const Rule& rule, std::vector<FeatureValue>& features) const override;
    RuleDetails details(const Rule& rule) const override;

    const uint32_t feature;
  };

  std::shared_ptr<const ContextEnsemble> ensemble_;
  Origin origin_;
};

}  // namespace jointdec
