#include "bindings/support.h"
#include "grammar/rule_format.h"
#include "training/hiero_extractor.h"
#include "training/phrase_extractor.h"
#include "training/reordering_training.h"
#include "training/rule_filter.h"
#include "training/s2t_extractor.h"
#include "training/t2s_extractor.h"
#include "training/table_training.h"

namespace jointdec {
namespace {

constexpr size_t kChunkBytes = 1 << 20;

// Whether a reader of the text would take one of the words for a field separator or a gap.
bool needs_escape(const Table& table) {
  for (const Vocabulary* words : {&table.names().source, &table.names().target}) {
    for (WordId id = 0; id < words->size(); ++id) {
      const std::string_view word = (*words)[id];
      const bool is_bracketed = word.starts_with('[') && word.ends_with(']');
      if (is_bracketed && table.shape() == SourceShape::kString) return true;
      if (word.find("|||") != word.npos) return true;
    }
  }
  return false;
}

// A table stores no zeros, so its text might lose a feature, or name them in another order.
TableRule with_every_feature(TableRule rule, const TableNames& names) {
  std::vector<FeatureValue> features;
  for (uint32_t id = 0; id < names.features.size(); ++id) features.push_back({id, 0});
  for (const FeatureValue& feature : rule.features) features[feature.id].value += feature.value;
  rule.features = std::move(features);
  return rule;
}

// With `inputs`, which are sentences or trees as the table needs, only the rules that match them.
uint64_t write_rules(const Table& table, const std::optional<std::vector<std::string>>& inputs,
                     uint32_t max_span, Binarize direction, Escape escape,
                     const py::function& write, const Stop& stop) {
  std::string text;
  uint64_t count = 0;
  auto flush = [&] {
    stop.check();
    py::gil_scoped_acquire held;
    write(py::bytes(std::exchange(text, {})));
  };
  auto put = [&](const TableRule& rule) {
    text += format_rule(count > 0 ? rule : with_every_feature(rule, table.names()), table.names(),
                        table.shape(), escape);
    text += '\n';
    ++count;
    if (text.size() >= kChunkBytes) flush();
  };
  if (inputs) {
    RuleFilter filter(table);
    for (const std::string& input : *inputs) {
      stop.check();
      if (table.shape() == SourceShape::kTree) {
        filter.add_tree(binarize(parse_tree(input), direction));
      } else {
        filter.add_sentence(input, max_span);
      }
    }
    filter.for_each_rule(put);
  } else {
    table.for_each_rule(put);
  }
  flush();
  return count;
}

}  // namespace

PYBIND11_MODULE(_training, module) {
  using namespace py::literals;
  translate_errors();
  py::module_::import("jointdec._core");  // for its classes

  py::class_<Corpus>(module, "Corpus").def(py::init<Binarize>()).def("add", &Corpus::add);

  py::class_<Extractor>(module, "Extractor");
  module.def("hiero_extractor",
             [](uint32_t max_span) { return hiero_extractor({.max_span = max_span}); });
  module.def("t2s_extractor", [] { return t2s_extractor({}); });
  module.def("phrase_extractor", [](uint32_t max_span) { return phrase_extractor(max_span); });
  module.def("s2t_extractor", [] { return s2t_extractor({}); });
  module.def("t2t_extractor",
             [] { return t2s_extractor({.fragments = {}, .target_labels = true}); });

  module.def(
      "train_table",
      [](const Corpus& corpus, const Extractor& extractor, const std::string& path,
         const std::string& scratch_folder, size_t threads, size_t sort_bytes,
         const py::function& advance) {
        const TrainingResources resources{scratch_folder, threads, sort_bytes, [&](double part) {
                                            py::gil_scoped_acquire held;
                                            advance(part);
                                          }};
        return interruptible([&](const Stop& stop) {
          return train_table(corpus, extractor, path, resources, stop);
        });
      },
      "corpus"_a, "extractor"_a, "path"_a, "scratch_folder"_a, "threads"_a, "sort_bytes"_a,
      "advance"_a);

  module.def(
      "train_reordering", [](const Corpus& corpus, uint32_t max_span, const std::string& path) {
        return interruptible(
            [&](const Stop& stop) { return train_reordering(corpus, max_span, path, stop); });
      });

  module.def("needs_escape", &needs_escape);
  module.def(
      "write_rules",
      [](const Table& table, const std::optional<std::vector<std::string>>& inputs,
         uint32_t max_span, Binarize direction, Escape escape, const py::function& write) {
        return interruptible([&](const Stop& stop) {
          return write_rules(table, inputs, max_span, direction, escape, write, stop);
        });
      },
      "table"_a, "inputs"_a, "max_span"_a, "binarize"_a, "escape"_a, "write"_a);
}

}  // namespace jointdec
