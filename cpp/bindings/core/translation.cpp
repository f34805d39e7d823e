#include "decoder/translation.h"

#include "bindings/core/bindings.h"

namespace jointdec {
namespace {

// For a tuple that can be in no cycle. Long n-best lists hold millions of these, and Python's
// collector would spend far more time on walking them than the search takes.
py::tuple frozen(py::tuple tuple) {
  PyObject_GC_UnTrack(tuple.ptr());
  return tuple;
}

template <class Convert = std::identity>
py::tuple frozen_each(const auto& values, Convert convert = {}) {
  py::tuple tuple(values.size());
  for (size_t at = 0; at < values.size(); ++at) tuple[at] = convert(values[at]);
  return frozen(std::move(tuple));
}

}  // namespace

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
        return frozen_each(translation.derivation, [](const DerivationStep& step) {
          auto pair = [](const auto& both) {
            const auto& [first, second] = both;
            return frozen(py::make_tuple(first, second));
          };
          return frozen(py::make_tuple(
              name_of(step.kind), step.model,
              frozen(py::make_tuple(step.span.begin, step.span.end)), step.label, step.rule.text,
              frozen_each(step.rule.alignment, pair), frozen_each(step.words),
              frozen_each(step.order), frozen_each(step.features, pair), step.score));
        });
      });
}

}  // namespace jointdec
