// The input is a byte that chooses a kind of feature, and then its file as it is inside the zlib
// stream.
#include <cmath>

#include "base/error.h"
#include "exercise.h"
#include "features/kinds.h"
#include "features/reranker.h"

using namespace jointdec;

namespace {

// One edge, which translates the whole of a short sentence.
Hypergraph one_rule() {
  static const BuiltInOrigin kOrigin(RuleKind::kTable, 0, {});
  static constexpr Symbol kSymbols[] = {symbol::word(0), symbol::word(1), 0, 0};
  static const Rule kRule{0, 0, 2, 0, kSymbols, &kOrigin, ""};
  const auto run = std::make_shared<RunNames>();
  run->models = {"m"};
  for (const char* word : {"give", "talk"}) run->target_words.add(word);
  const auto context = std::make_shared<ForestContext>();
  context->run = run;
  context->source = {"fabiao", "yanjiang", "le"};
  context->places = {{Place::kSpan, {0, 3}, 0, kNoTreeNode, "X"}};
  return {{{0, 1, 0}}, {{&kRule, 0, 0, 0, 0, {}}}, {}, false, context};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  Feature feature;
  try {
    feature =
        kFeatureKinds[data[0] % std::size(kFeatureKinds)].make(as_text(data + 1, size - 1), "f");
  } catch (const Error&) {
    return 0;
  }
  const Hypergraph graph = one_rule();
  if (feature.of_rules) {
    std::vector<float> values(feature.of_rules->names().size());
    feature.of_rules->start(*graph.context)->score({{0, 3}, {}, {graph.edges[0].rule, 1}}, values);
    for (float value : values) expect(std::isfinite(value), "a rule's values are finite");
  }
  if (feature.of_translations) {
    const Reranker reranker({{"f", feature.of_translations}}, {});
    for (double value : Reranker::Sentence(reranker, *graph.context).score(graph, {0}).dense) {
      expect(std::isfinite(value), "a translation's values are finite");
    }
  }
  return 0;
}
