#include "base/error.h"
#include "extraction/hiero_extractor.h"
#include "extraction/monotone_extractor.h"
#include "extraction/phrase_extractor.h"
#include "extraction/s2t_extractor.h"
#include "extraction/t2s_extractor.h"

namespace jointdec {

Extractor make_extractor(const std::string& name, uint32_t max_span) {
  Extractor extractor = [&] {
    if (name == "phrase") return phrase_extractor(max_span);
    if (name == "hiero") return hiero_extractor({.max_span = max_span});
    if (name == "monotone") return monotone_extractor(max_span);
    if (name == "t2s") return t2s_extractor({});
    if (name == "s2t") return s2t_extractor({});
    if (name == "t2t") return t2s_extractor({.fragments = {}, .target_labels = true});
    throw Error("this jointdec cannot extract rules of the kind ", name, "; upgrade it");
  }();
  extractor.name = name;
  extractor.max_span = max_span;
  return extractor;
}

}  // namespace jointdec
