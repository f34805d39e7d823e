// The feature `M.context`: what a context network says of a model's rules where they match.
#pragma once

#include <memory>

#include "features/context_network.h"
#include "features/rule_feature.h"

namespace jointdec {

// A rule's value is the sum, over its source units, of the log probability that the network gives
// to the target units linked to each.
std::shared_ptr<const RuleFeature> source_context(std::shared_ptr<const ContextEnsemble> ensemble);

}  // namespace jointdec
