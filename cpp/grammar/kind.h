#pragma once

#include <string_view>

#include "base/error.h"
#include "grammar/table_rule.h"

namespace jointdec {

// What the rules of a kind of model look like.
struct Kind {
  std::string_view name;
  SourceShape shape;
  bool has_tails;
  bool has_labels;  // on the target side, which makes it tree-targeted
};

inline constexpr Kind kKinds[] = {
    {"phrase", SourceShape::kString, false, false}, {"hiero", SourceShape::kString, true, false},
    {"t2s", SourceShape::kTree, true, false},       {"s2t", SourceShape::kString, true, true},
    {"t2t", SourceShape::kTree, true, true},
};

inline const Kind& kind_named(std::string_view name) {
  for (const Kind& kind : kKinds) {
    if (kind.name == name) return kind;
  }
  throw Error("there is no kind of model named ", name);
}

}  // namespace jointdec
