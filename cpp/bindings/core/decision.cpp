// The Decoder's methods that give translations: by a search, or forced.
#include "decoder/decision.h"

#include "bindings/core/bindings.h"
#include "decoder/forced.h"

namespace jointdec {

void bind_decision(py::module_& module) {
  py::class_<WordSupport>(module, "WordSupport")
      .def_readonly("by_source", &WordSupport::by_source)
      .def_readonly("expected_count", &WordSupport::expected_count);

  py::class_<ConsensusWeights>(module, "ConsensusWeights")
      .def(py::init<double, ConsensusFeatures>());

  using namespace py::literals;
  py::class_<Request>(module, "Request")
      .def(py::init([](Mode mode, size_t count, bool with_derivations, size_t rescore,
                       std::optional<double> support_scale, ConsensusWeights consensus,
                       std::shared_ptr<Reranker> reranker) {
             return Request{mode,          count,     with_derivations, rescore,
                            support_scale, consensus, reranker};
           }),
           py::kw_only(), "mode"_a, "count"_a, "with_derivations"_a, "rescore"_a, "support_scale"_a,
           "consensus"_a, "reranker"_a);

  py::reinterpret_borrow<py::class_<Decoder, std::shared_ptr<Decoder>>>(module.attr("Decoder"))
      .def("decide",
           [](const Decoder& decoder, const Source& source, const Request& request,
              const Stop* from_caller) {
             Decision decision = run_until(from_caller, [&](const Stop& stop) {
               return decide(decoder, source, request, stop);
             });
             return std::pair(std::move(decision.translations), std::move(decision.support));
           })
      .def("force", [](const Decoder& decoder, const Source& source,
                       const std::vector<std::vector<std::string>>& translations,
                       const Reranker* reranker, bool with_derivations, const Stop* from_caller) {
        return run_until(from_caller, [&](const Stop& stop) {
          const Forest forest = decoder.forest(source, stop);
          std::vector<std::optional<std::pair<Translation, double>>> found;
          for (const std::vector<std::string>& words : translations) {
            auto forced =
                force(forest, decoder.models().lms(), reranker, words, with_derivations, stop);
            found.emplace_back();
            if (forced) found.back().emplace(std::move(forced->best), forced->log_sum);
          }
          return found;
        });
      });
}

}  // namespace jointdec
