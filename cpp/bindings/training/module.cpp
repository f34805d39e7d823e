#include "bindings/support.h"
#include "grammar/rule_format.h"
#include "training/hiero_extractor.h"
#include "training/rule_filter.h"
#include "training/t2s_extractor.h"
#include "training/table_training.h"

namespace jointdec {
namespace {

constexpr size_t kChunkBytes = 1 << 20;

Binarize direction_of(const std::string& name) {
  return name == "left" ? Binarize::kLeft : name == "right" ? Binarize::kRight : Binarize::kNone;
}

// With `inputs`, which are sentences or trees as the table needs, only the rules that match them.
uint64_t write_rules(const std::string& path, const std::optional<std::vector<std::string>>& inputs,
                     uint32_t max_span, const std::string& binarize, bool escape,
                     const py::function& write, const Stop& stop) {
  const std::shared_ptr<const Table> table = Table::map(path);
  std::string text;
  uint64_t count = 0;
  auto flush = [&] {
    stop.check();
    py::gil_scoped_acquire held;
    write(py::bytes(std::exchange(text, {})));
  };
  auto put = [&](const TableRule& rule) {
    text +=
        format_rule(rule, table->names(), table->shape(), escape ? Escape::kXml : Escape::kNone);
    text += '\n';
    ++count;
    if (text.size() >= kChunkBytes) flush();
  };
  if (inputs) {
    RuleFilter filter(*table);
    for (const std::string& input : *inputs) {
      stop.check();
      if (table->shape() == SourceShape::kTree) {
        filter.add_tree(jointdec::binarize(parse_tree(input), direction_of(binarize)));
      } else {
        filter.add_sentence(input, max_span);
      }
    }
    filter.for_each_rule(put);
  } else {
    table->for_each_rule(put);
  }
  flush();
  return count;
}

}  // namespace

PYBIND11_MODULE(_training, module) {
  using namespace py::literals;
  translate_errors();

  py::class_<Corpus>(module, "Corpus")
      .def(py::init([](const std::string& binarize) { return Corpus(direction_of(binarize)); }))
      .def("add", &Corpus::add);

  py::class_<Extractor>(module, "Extractor");
  module.def("hiero_extractor",
             [](uint32_t max_span) { return hiero_extractor({.max_span = max_span}); });
  module.def("t2s_extractor", [] { return t2s_extractor({}); });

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
      "write_rules",
      [](const std::string& path, const std::optional<std::vector<std::string>>& inputs,
         uint32_t max_span, const std::string& binarize, bool escape, const py::function& write) {
        return interruptible([&](const Stop& stop) {
          return write_rules(path, inputs, max_span, binarize, escape, write, stop);
        });
      },
      "path"_a, "inputs"_a, "max_span"_a, "binarize"_a, "escape"_a, "write"_a);
}

}  // namespace jointdec
