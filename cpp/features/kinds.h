// The kinds of feature that `[features.NAME]` in jointdec.toml may name.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "features/rule_feature.h"
#include "features/translation_feature.h"

namespace jointdec {

// Either part may be null.
struct Feature {
  std::shared_ptr<const RuleFeature> of_rules;
  std::shared_ptr<const TranslationFeature> of_translations;
};

// From the contents of the feature's file. Throws Error, which names the file, if they are damaged.
using MakeFeature = Feature(std::string_view stored, const std::string& file);
MakeFeature counts_feature, neighbours_feature, network_feature, sparse_feature;

struct FeatureKind {
  std::string_view name;
  bool has_file;
  MakeFeature* make;
};

inline constexpr FeatureKind kFeatureKinds[] = {
    {"counts", true, counts_feature},
    {"neighbours", true, neighbours_feature},
    {"network", true, network_feature},
    {"sparse", false, sparse_feature},
};

}  // namespace jointdec
