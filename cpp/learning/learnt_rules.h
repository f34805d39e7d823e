#pragma once

#include <optional>
#include <string>
#include <vector>

#include "learning/learnt_corpus.h"

namespace jointdec {

// The rules of the pairs that had been learnt when this was made (Denkowski, Dyer and Lavie 2014).
// They have a trained rule's features, from their own counts added to the guide's. One more,
// `learnt`, says how firmly they correct it.
class LearntRules final : public RuleSource {
 public:
  explicit LearntRules(LearntCorpus corpus);

  std::unique_ptr<Cursor> cursor(const Stop& stop) const override;
  bool suits(const Kind&) const override { return true; }

  // What these words became in the latest pair that has them as a phrase, whatever their number.
  std::optional<std::vector<std::string>> translation_of(
      const std::vector<std::string>& words) const;

 private:
  const LearntCorpus corpus_;
};

}  // namespace jointdec
