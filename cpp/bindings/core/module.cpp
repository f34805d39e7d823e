#include "base/limits.h"
#include "bindings/core/bindings.h"

PYBIND11_MODULE(_core, module) {
  using namespace jointdec;
  translate_errors();
  module.attr("MAX_SENTENCE_WORDS") = limits::kSentenceWords;
  module.attr("MAX_RULE_SYMBOLS") = limits::kRuleSymbols;
  module.attr("MAX_NBEST") = limits::kNbest;
  module.attr("MAX_RESULT_BYTES") = limits::kResultBytes;
  py::class_<Stop>(module, "Stop").def(py::init()).def("request", &Stop::request);
  bind_tree(module);
  bind_table(module);
  bind_language_model(module);
  bind_learning(module);
  bind_translation(module);
  bind_hypergraph(module);
  bind_inspection(module);
  bind_features(module);
  bind_decoder(module);
  bind_decision(module);
}
