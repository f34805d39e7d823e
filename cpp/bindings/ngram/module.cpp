#include <pybind11/stl/filesystem.h>

#include <system_error>

#include "bindings/support.h"
#include "training/lm/kneser_ney.h"

using namespace jointdec;

PYBIND11_MODULE(_ngram, module) {
  translate_errors();
  module.attr("MAX_ORDER") = KENLM_MAX_ORDER;

  py::class_<LmText>(module, "LmText").def(py::init()).def("add", &LmText::add);

  py::class_<LmOrderSummary>(module, "LmOrderSummary")
      .def_readonly("ngrams", &LmOrderSummary::ngrams)
      .def_readonly("fixed_discounts", &LmOrderSummary::fixed_discounts);

  module.def("estimate", [](const LmText& text, size_t order, const std::filesystem::path& arpa) {
    try {
      return interruptible(
          [&](const Stop& stop) { return estimate_kneser_ney(text, order, arpa, stop); });
    } catch (const std::system_error& error) {
      // As an OSError, so that the caller names the final file and not the partial one.
      py::set_error(PyExc_OSError, py::make_tuple(error.code().value(), error.code().message()));
      throw py::error_already_set();
    }
  });
}
