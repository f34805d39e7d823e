#include "decoder/translation.h"

#include "bindings/core/bindings.h"

namespace jointdec {

void bind_translation(py::module_& module) {
  py::class_<Translation>(module, "Translation")
      .def_readonly("text", &Translation::text)
      .def_readonly("score", &Translation::score)
      .def_readonly("features", &Translation::features)
      .def_readonly("table_rules", &Translation::table_rules)
      .def_readonly("words_by_origin", &Translation::words_by_origin)
      .def_readonly("consensus", &Translation::consensus)
      .def_readonly("reranked", &Translation::reranked)
      .def("steps", [](const Translation& translation) {
        py::list steps;
        for (const DerivationStep& step : translation.derivation) {
          py::list links;
          for (const auto [source, target] : step.rule.alignment) {
            links.append(py::make_tuple(source, target));
          }
          steps.append(py::make_tuple(name_of(step.kind), step.model,
                                      py::make_tuple(step.span.begin, step.span.end), step.label,
                                      step.rule.text, links, step.words, step.order,
                                      to_list(step.features), step.score));
        }
        return steps;
      });
}

}  // namespace jointdec
