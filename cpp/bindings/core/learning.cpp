#include "base/tokens.h"
#include "bindings/core/bindings.h"
#include "learning/learnt_rules.h"
#include "learning/pair_aligner.h"
#include "lm/learnt_ngrams.h"

namespace jointdec {

namespace {

using SpelledWords = std::vector<std::pair<std::string, std::vector<std::string>>>;

std::vector<WordToAlign> words_to_align(const SpelledWords& given) {
  std::vector<WordToAlign> words;
  for (const auto& [spelling, units] : given) words.push_back({spelling, units});
  return words;
}

}  // namespace

void bind_learning(py::module_& module) {
  const auto without_gil = py::call_guard<py::gil_scoped_release>();
  py::class_<Guide, std::shared_ptr<Guide>>(module, "Guide")
      .def(py::init<std::shared_ptr<PackedRules>>());

  py::class_<LearntRules, RuleSource, std::shared_ptr<LearntRules>>(module, "LearntRules")
      .def("translation_of", &LearntRules::translation_of);

  py::class_<LearntCorpus>(module, "LearntCorpus")
      .def(py::init<std::shared_ptr<Guide>, uint32_t>())
      .def("add", &LearntCorpus::add)
      .def("retire", &LearntCorpus::retire)
      .def(
          "rules", [](const LearntCorpus& corpus) { return std::make_shared<LearntRules>(corpus); },
          without_gil)
      .def(
          "align",
          [](const LearntCorpus& corpus, const SpelledWords& source, const SpelledWords& target) {
            std::vector<std::pair<uint32_t, uint32_t>> links;
            for (const auto [i, j] :
                 align_pair(corpus, words_to_align(source), words_to_align(target))) {
              links.emplace_back(i, j);
            }
            return links;
          },
          without_gil);

  py::class_<LearntNgrams>(module, "LearntNgrams")
      .def(py::init<std::shared_ptr<LanguageModel>>())
      .def("add",
           [](LearntNgrams& ngrams, std::string_view sentence, int count) {
             std::vector<std::string_view> words;
             split_words(sentence, words);
             ngrams.add(words, count);
           })
      .def("mixed", &LearntNgrams::mixed, without_gil);
}

}  // namespace jointdec
