#include "lm/language_model.h"

#include "bindings/core/bindings.h"
#include "lm/class_language_model.h"

namespace jointdec {

void bind_language_model(py::module_& module) {
  module.attr("MAX_LM_ORDER") = LanguageModel::kMaxOrder;
  py::class_<LanguageModel, std::shared_ptr<LanguageModel>>(module, "LanguageModel")
      .def_static("load", &LanguageModel::load, py::call_guard<py::gil_scoped_release>())
      .def("with_classes",
           [](std::shared_ptr<LanguageModel> words, std::shared_ptr<LanguageModel> ngrams,
              const std::vector<std::string>& lines,
              const std::string& name) { return class_language_model(words, ngrams, lines, name); })
      .def_property_readonly("order", &LanguageModel::order)
      .def("score", [](const LanguageModel& lm, const std::vector<std::string>& words) {
        std::vector<Symbol> symbols;
        for (const std::string& word : words) symbols.push_back(symbol::word(lm.index(word)));
        LmState state;
        const double unknown = std::ranges::count(symbols, symbol::word(LanguageModel::kUnknown));
        return std::pair(lm.join(symbols, nullptr, {.begin = true, .end = true}, state), unknown);
      });
}

}  // namespace jointdec
