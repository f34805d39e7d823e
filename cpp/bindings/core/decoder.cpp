#include "decoder/decoder.h"

#include "bindings/core/bindings.h"
#include "decoder/decision.h"

namespace jointdec {

struct DecoderOptions {
  ModelSet::Options models;
  uint32_t pop_limit;
};

void bind_decoder(py::module_& module) {
  py::enum_<Sharing>(module, "Sharing").value("edge", Sharing::kEdge).value("node", Sharing::kNode);
  py::enum_<Mode>(module, "Mode")
      .value("mdd", Mode::kMaxDerivation)
      .value("mtd", Mode::kMaxTranslation)
      .value("mbr", Mode::kConsensus);
  py::enum_<Binarize>(module, "Binarize")
      .value("none", Binarize::kNone)
      .value("left", Binarize::kLeft)
      .value("right", Binarize::kRight);

  py::class_<Conventions>(module, "Conventions")
      .def(py::init([](std::optional<bool> copy_matched, std::optional<std::string> copy_label,
                       std::optional<std::vector<std::string>> glue_labels,
                       std::optional<uint32_t> max_gap, std::optional<uint32_t> max_join,
                       std::optional<bool> match_entities) {
             return Conventions{copy_matched, copy_label, glue_labels,
                                max_gap,      max_join,   match_entities.value_or(false)};
           }),
           py::kw_only(), py::arg("copy_matched"), py::arg("copy_label"), py::arg("glue_labels"),
           py::arg("max_gap"), py::arg("max_join"), py::arg("match_entities"));

  py::class_<ContextEnsemble, std::shared_ptr<ContextEnsemble>>(module, "ContextNetwork")
      .def(py::init(&read_context_ensemble), py::call_guard<py::gil_scoped_release>());

  py::class_<ModelSpec>(module, "ModelSpec")
      .def(py::init([](std::string name, std::string kind, std::shared_ptr<RuleSource> table,
                       uint32_t max_span, std::shared_ptr<Table> reordering,
                       Conventions conventions, std::shared_ptr<ContextEnsemble> context) {
        return ModelSpec{name, kind, table, max_span, reordering, conventions, context};
      }))
      .def("add_learnt",
           [](ModelSpec& spec, std::shared_ptr<RuleSource> rules) { spec.learnt = rules; });

  py::class_<Source>(module, "Source")
      .def(py::init([](std::vector<std::string> words, const Tree* tree) {
        return Source{std::move(words), tree ? *tree : Tree()};
      }))
      .def("add_term",
           [](Source& source, uint32_t begin, uint32_t end, decltype(Term::translations) given) {
             source.terms.push_back({{begin, end}, std::move(given)});
           })
      .def("add_copy",
           [](Source& source, uint32_t begin, uint32_t end, std::vector<std::string> units,
              float log_rate, bool may_vanish,
              const std::vector<std::pair<std::vector<std::string>, float>>& respellings) {
             source.copies.push_back({{begin, end}, {std::move(units), log_rate}, {}, may_vanish});
             for (const auto& [own, rate] : respellings)
               source.copies.back().respellings.push_back({own, rate});
           })
      .def_property_readonly("term_count", [](const Source& source) { return source.terms.size(); })
      .def_readonly("words", &Source::words)
      .def_readonly("tree", &Source::tree);

  using namespace py::literals;
  py::class_<DecoderOptions>(module, "DecoderOptions")
      .def(py::init([](Sharing sharing, Binarize binarize, uint32_t table_limit, uint32_t pop_limit,
                       bool copies_words, bool respells_words,
                       decltype(ModelSet::Options::features) features) {
             return DecoderOptions{
                 {sharing, binarize, table_limit, copies_words, respells_words, features},
                 pop_limit};
           }),
           py::kw_only(), "sharing"_a, "binarize"_a, "table_limit"_a, "pop_limit"_a,
           "copies_words"_a = false, "respells_words"_a = false, "features"_a = py::list());

  py::class_<Decoder, std::shared_ptr<Decoder>>(module, "Decoder")
      .def(py::init([](const std::vector<ModelSpec>& specs, std::shared_ptr<LanguageModel> lm,
                       std::shared_ptr<LanguageModel> class_lm, Weights weights,
                       const DecoderOptions& options) {
        return std::make_shared<Decoder>(
            std::make_shared<ModelSet>(specs, LanguageModels{lm, class_lm}, std::move(weights),
                                       options.models),
            options.pop_limit);
      }))
      .def_property_readonly(
          "features", [](const Decoder& decoder) { return to_list(decoder.names().features); })
      .def_property_readonly("models",
                             [](const Decoder& decoder) { return decoder.names().models; })
      .def("count_unknown",
           [](const Decoder& decoder, const Source& source) {
             return decoder.models().count_unknown(source.words);
           })
      .def("forest", [](const Decoder& decoder, const Source& source, bool with_lm) {
        return interruptible([&](const Stop& stop) {
          return with_lm ? Decoder::Search(decoder, source, stop).graph()
                         : decoder.forest(source, stop).unbundle();
        });
      });
}

}  // namespace jointdec
