#include "forest/rule.h"

namespace jointdec {

const Rule& link_rule() {
  static constexpr Symbol kSymbols[] = {symbol::variable(0), symbol::variable(0)};
  static const BuiltInOrigin kOrigin(RuleKind::kLink, kNoModel, {});
  static const Rule kRule{0, 0, 1, 0, kSymbols, &kOrigin, "link"};
  return kRule;
}

}  // namespace jointdec
