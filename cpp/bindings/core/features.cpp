#include "bindings/core/bindings.h"
#include "features/kinds.h"
#include "features/reranker.h"

namespace jointdec {

void bind_features(py::module_& module) {
  py::dict kinds;
  for (const FeatureKind& kind : kFeatureKinds) kinds[py::str(kind.name)] = kind.has_file;
  module.attr("FEATURE_KINDS") = kinds;

  py::class_<RuleFeature, std::shared_ptr<RuleFeature>>(module, "RuleFeature")
      .def_property_readonly("names", &RuleFeature::names);
  py::class_<TranslationFeature, std::shared_ptr<TranslationFeature>>(module, "TranslationFeature")
      .def_property_readonly("names", &TranslationFeature::names);
  py::class_<Feature>(module, "Feature")
      .def(py::init([](std::string_view kind, std::string_view stored, const std::string& file) {
        const auto found = std::ranges::find(kFeatureKinds, kind, &FeatureKind::name);
        if (found == std::end(kFeatureKinds)) throw py::key_error(std::string(kind));
        const py::gil_scoped_release released;
        return found->make(stored, file);
      }))
      .def_readonly("of_rules", &Feature::of_rules)
      .def_readonly("of_translations", &Feature::of_translations);

  py::class_<Reranker, std::shared_ptr<Reranker>>(module, "Reranker")
      .def(py::init<std::vector<Reranker::Named>, const std::map<std::string, double>&>())
      .def_property_readonly("names", &Reranker::names);
}

}  // namespace jointdec
