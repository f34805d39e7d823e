#include "bindings/support.h"
#include "index/index.h"
#include "training/alignment/agreement.h"
#include "training/alignment/monotone.h"
#include "training/alignment/sampling.h"
#include "training/context_training.h"
#include "training/joint_training.h"
#include "training/reordering_training.h"
#include "training/table_text.h"
#include "training/table_training.h"

namespace jointdec {
namespace {

// For a thread without the GIL. `advance` must outlive the result.
std::function<void(double)> with_gil(const py::function& advance) {
  return [&advance](double part) {
    const py::gil_scoped_acquire held;
    advance(part);
  };
}

// Each pair's links as one line, such as "0-0 1-2".
template <class Align>
std::vector<std::string> link_lines(size_t threads, const py::function& advance, Align align) {
  return interruptible([&](const Stop& stop) {
    std::vector<std::string> lines;
    for (const Links& links : align(AlignmentJob{threads, with_gil(advance), stop})) {
      std::string& line = lines.emplace_back();
      for (const auto [source, target] : links) {
        line += (line.empty() ? "" : " ") + std::to_string(source) + '-' + std::to_string(target);
      }
    }
    return lines;
  });
}

}  // namespace

PYBIND11_MODULE(_training, module) {
  using namespace py::literals;
  translate_errors();
  py::module_::import("jointdec._core");  // for its classes

  py::class_<Corpus>(module, "Corpus").def(py::init<Binarize>()).def("add", &Corpus::add);

  py::class_<Bitext>(module, "Bitext").def(py::init()).def("add", &Bitext::add);
  module.def("align_by_agreement", [](const Bitext& bitext, double threshold, size_t threads,
                                      const py::function& advance) {
    return link_lines(threads, advance, [&](const AlignmentJob& job) {
      return align_by_agreement(bitext, threshold, job);
    });
  });
  module.def("align_by_sampling",
             [](const Bitext& bitext, uint64_t seed, size_t threads, const py::function& advance) {
               return link_lines(threads, advance, [&](const AlignmentJob& job) {
                 return align_by_sampling(bitext, seed, job);
               });
             });
  module.def("align_monotone", [](const Bitext& bitext, size_t max_runs, size_t threads,
                                  const py::function& advance) {
    return link_lines(threads, advance, [&](const AlignmentJob& job) {
      return align_monotone(bitext, max_runs, job);
    });
  });
  module.def("mine_monotone", [](const Bitext& bitext, size_t seeds, size_t max_runs) {
    return interruptible([&](const Stop& stop) {
      auto [links, log_odds] = mine_monotone(bitext, seeds, max_runs, {1, [](double) {}, stop});
      std::vector<std::vector<uint32_t>> writers(links.size());
      for (size_t pair = 0; pair < links.size(); ++pair) {
        for (const WordLink& link : links[pair]) writers[pair].push_back(link.source);
      }
      return std::pair(std::move(log_odds), std::move(writers));
    });
  });

  py::class_<Extractor>(module, "Extractor").def(py::init(&make_extractor));
  py::class_<IndexLimits>(module, "IndexLimits")
      .def(py::init())
      .def_readwrite("listed_pairs", &IndexLimits::listed_pairs)
      .def_readwrite("rare_count", &IndexLimits::rare_count)
      .def_readwrite("kept_rules", &IndexLimits::kept_rules);

  module.def(
      "train_index",
      [](const Corpus& corpus, const Extractor& extractor, const IndexLimits& limits,
         const std::string& path, const std::string& scratch_folder, size_t threads,
         size_t sort_bytes, const py::function& advance) {
        const TrainingResources resources{scratch_folder, threads, sort_bytes, with_gil(advance)};
        return interruptible([&](const Stop& stop) {
          return train_index(corpus, extractor, limits, path, resources, stop);
        });
      },
      "corpus"_a, "extractor"_a, "limits"_a, "path"_a, "scratch_folder"_a, "threads"_a,
      "sort_bytes"_a, "advance"_a);
  module.def(
      "write_whole_table",
      [](const Index& index, const std::string& path, const std::string& scratch_folder,
         size_t threads, size_t sort_bytes, const py::function& advance) {
        const TrainingResources resources{scratch_folder, threads, sort_bytes, with_gil(advance)};
        return interruptible([&](const Stop& stop) {
          return train_table(index.corpus(), index.extractor(), path, resources, stop);
        });
      },
      "index"_a, "path"_a, "scratch_folder"_a, "threads"_a, "sort_bytes"_a, "advance"_a);

  module.def(
      "train_reordering", [](const Corpus& corpus, uint32_t max_span, const std::string& path) {
        return interruptible(
            [&](const Stop& stop) { return train_reordering(corpus, max_span, path, stop); });
      });

  module.def("train_context_network",
             [](const Corpus& corpus, int window, std::vector<std::string> word_ends,
                size_t max_inputs, uint64_t seed, const py::function& advance) {
               return py::bytes(interruptible([&](const Stop& stop) {
                 const ContextOptions options{window, word_ends, max_inputs, seed};
                 return write_context_ensemble(
                     train_context_ensemble(corpus, options, with_gil(advance), stop));
               }));
             });

  module.def("train_joint_networks",
             [](const Corpus& corpus, size_t copies, size_t steps, uint64_t seed, size_t threads,
                const py::function& advance) {
               return py::bytes(interruptible([&](const Stop& stop) {
                 return write_joint_networks(train_joint_networks(
                     corpus, {copies, steps, seed, threads}, with_gil(advance), stop));
               }));
             });

  module.def("needs_escape", &needs_escape);
  module.def(
      "write_rules",
      [](const Table& table, const std::optional<std::vector<std::string>>& inputs,
         uint32_t max_span, Binarize direction, Escape escape, const py::function& write) {
        auto put = [&](std::string_view lines) {
          py::gil_scoped_acquire held;
          write(py::bytes(lines));
        };
        return interruptible([&](const Stop& stop) {
          return write_rules(table, inputs, max_span, direction, escape, put, stop);
        });
      },
      "table"_a, "inputs"_a, "max_span"_a, "binarize"_a, "escape"_a, "write"_a);
}

}  // namespace jointdec
