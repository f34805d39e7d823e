#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "base/stop.h"
#include "features/rule_feature.h"
#include "forest/forest.h"

namespace jointdec {

// Adds a run's RuleFeatures to its forests. Threads may share it, once all features are added.
class RuleRescorer {
 public:
  // The feature scores the rules of `models`. `ids` are the run's, for the feature's names.
  void add(std::shared_ptr<const RuleFeature> feature, std::span<const int> models,
           std::vector<uint32_t> ids);

  // Gives each bundle that has a value copies of its rules with those values, best first.
  void rescore(Forest& forest, const Stop& stop) const;

 private:
  struct Member {
    std::shared_ptr<const RuleFeature> feature;
    std::vector<uint32_t> ids;
  };
  // The origin of the copies of one model's rules of one kind.
  struct Origin final : RuleOrigin {
    using RuleOrigin::RuleOrigin;
    void append_features(const Rule& rule, std::vector<FeatureValue>& features) const override;
    RuleDetails details(const Rule& rule) const override;
    std::vector<WordLink> links(const Rule& rule) const override;

    std::vector<size_t> members;  // those that score them
    bool depends_on_place = false;
  };
  class Sentence;

  std::vector<Member> members_;
  std::deque<Origin> origins_;
  std::vector<Origin*> origins_by_key_;  // null if no feature scores such rules
};

}  // namespace jointdec
