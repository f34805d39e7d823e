#include "bindings/tuning/arrays.h"
#include "search/decoder.h"
#include "tuning/forest_envelope.h"

namespace jointdec::tuning {
namespace {

// A sentence's search graph, kept for line searches. One thread uses it at a time.
struct KeptForest {
  explicit KeptForest(Hypergraph searched) : graph(std::move(searched)), features(graph) {}

  Hypergraph graph;
  EdgeFeatures features;
};

py::tuple to_tuple(const Harvest& harvest) {
  return py::make_tuple(harvest.translations, to_array(harvest.features),
                        to_array(harvest.term_counts), to_array(harvest.offsets));
}

}  // namespace

// Decoder, Source and Stop are those of the module _core.
void bind_harvest(py::module_& module) {
  py::module_::import("jointdec._core");
  module.def("harvest_sums", [](const Decoder& decoder, const Source& source, size_t count,
                                size_t derivations, uint32_t breadth, const Stop& stop) {
    return to_tuple(without_gil([&] {
      // Decoding sums only a few strings. Its choice comes first, and then a wider list.
      const Decoder::Search search(decoder, source, stop);
      Harvest harvest;
      add_sums(search.sums(), 1, derivations, stop, harvest);
      add_sums(search.sums(breadth), count, derivations, stop, harvest);
      return harvest;
    }));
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
                 [&] { return harvest_nbest(forest.graph, forest.features, count, stop); }));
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
