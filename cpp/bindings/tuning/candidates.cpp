#include "bindings/tuning/arrays.h"
#include "decoder/decoder.h"
#include "forest/storage.h"
#include "tuning/forest_envelope.h"

namespace jointdec::tuning {
namespace {

// A sentence's search graph, kept for line searches. One thread uses it at a time.
struct KeptForest {
  explicit KeptForest(Hypergraph searched) : graph(std::move(searched)), features(graph) {}

  Hypergraph graph;
  EdgeFeatures features;
};

py::tuple to_tuple(const Candidates& candidates) {
  return py::make_tuple(candidates.translations, to_array(candidates.features),
                        to_array(candidates.term_counts), to_array(candidates.offsets));
}

}  // namespace

// Decoder, Source and Stop are those of the module _core.
void bind_candidates(py::module_& module) {
  py::module_::import("jointdec._core");
  module.def("sum_candidates",
             [](const Decoder& decoder, const Source& source, size_t count, const Stop& stop) {
               return to_tuple(without_gil([&] {
                 Decoder::Search search(decoder, source, stop);
                 return sum_candidates(sum_translations(search, count, true, stop));
               }));
             });
  module.def("search_candidates", [](const Decoder& decoder, const Source& source, size_t count,
                                     size_t kept_edges, const Stop& stop) {
    std::string kept;
    const Candidates found = without_gil([&] {
      const Decoder::Search search(decoder, source, stop);
      if (kept_edges > 0) kept = write_hypergraph(search.graph({.edges = kept_edges}), stop);
      const Hypergraph graph = search.graph();
      EdgeFeatures features(graph);
      return nbest_candidates(graph, features, count, stop);
    });
    return py::make_tuple(to_tuple(found), py::bytes(kept));
  });
  module.def("kept_candidates", [](std::string_view stored, const Array<double>& weights,
                                   size_t count, const Stop& stop) {
    const auto values = view(weights, weights.size());
    return to_tuple(without_gil([&] { return kept_candidates(stored, values, count, stop); }));
  });
  py::class_<KeptForest>(module, "Forest")
      .def(py::init([](const Decoder& decoder, const Source& source, const Stop& stop) {
        return without_gil([&] {
          return std::make_unique<KeptForest>(Decoder::Search(decoder, source, stop).graph());
        });
      }))
      .def("nbest",
           [](KeptForest& forest, size_t count, const Stop& stop) {
             return to_tuple(without_gil(
                 [&] { return nbest_candidates(forest.graph, forest.features, count, stop); }));
           })
      .def("envelope",
           [](KeptForest& forest, const Array<double>& weights, const Array<double>& direction,
              double low, double high, const Stop& stop) {
             auto from = view(weights, forest.features.width());
             auto along = view(direction, forest.features.width());
             return to_tuple(without_gil([&] {
               return forest_envelope(forest.graph, forest.features, from, along, low, high, stop);
             }));
           });
}

}  // namespace jointdec::tuning
