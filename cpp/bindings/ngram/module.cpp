#include <pybind11/stl/filesystem.h>

#include <system_error>

#include "bindings/support.h"
#include "training/lm/kneser_ney.h"
#include "training/lm/word_classes.h"

using namespace jointdec;

PYBIND11_MODULE(_ngram, module) {
  translate_errors();
  module.attr("MAX_ORDER") = KENLM_MAX_ORDER;

  py::class_<LmText>(module, "LmText")
      .def(py::init())
      .def("add", &LmText::add)
      .def_property_readonly("vocabulary_size",
                             [](const LmText& text) { return text.vocabulary().size(); });

  module.def("word_classes", [](const LmText& text, uint32_t class_count) {
    std::vector<std::tuple<uint32_t, std::string_view, uint32_t>> members;
    auto find = [&](const Stop& stop) { return find_word_classes(text, class_count, stop); };
    for (const auto [word, word_class, count] : interruptible(find)) {
      members.emplace_back(word_class, text.vocabulary()[word], count);
    }
    return members;
  });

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
