// Where other toolkits' decoders build another search space from the same rules than we do.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace jointdec {

// A field that is not set leaves our own behaviour.
struct Conventions {
  // Whether a word or a tree node that a rule matches also gets a copy or a fallback. By default a
  // word does, and a tree node does not.
  std::optional<bool> copy_matched;
  // The target label of a copied word. By default a copy fits every gap.
  std::optional<std::string> copy_label;
  // The target labels that the glue takes. By default it takes all.
  std::optional<std::vector<std::string>> glue_labels;
  // The most words that one gap covers, and that a join of phrases covers.
  std::optional<uint32_t> max_gap, max_join;
  // Whether a source word that the table lacks is looked up in its other spelling: ' or &apos;.
  bool match_entities = false;
};

}  // namespace jointdec
