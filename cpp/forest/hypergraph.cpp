#include "forest/hypergraph.h"

namespace jointdec {

void Hypergraph::append_features(const Edge& edge, std::vector<FeatureValue>& features) const {
  const Rule& rule = *edge.rule;
  const RunNames& run = *context->run;
  rule.origin->append_features(rule, features);
  if (rule.size > edge.arity) features.push_back({run.words, float(rule.size - edge.arity)});
  if (!has_lm) return;
  if (edge.lm.words != 0) features.push_back({run.lm, edge.lm.words});
  if (edge.lm.classes != 0) features.push_back({run.class_lm, edge.lm.classes});
  if (rule.lm_oov > 0) features.push_back({run.lm_oov, float(rule.lm_oov)});
}

}  // namespace jointdec
