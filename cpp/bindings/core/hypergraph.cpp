#include "bindings/core/bindings.h"
#include "forest/inside.h"
#include "forest/kbest.h"
#include "search/decoder.h"

namespace jointdec {
namespace {

// Counts outgrow every machine integer, so they are Python's.
struct CountSemiring {
  py::object weight(const Hypergraph::Edge&) const {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    return py::int_(1);
  }
  void add(py::object& sum, const py::object& value) const { sum += value; }
  void multiply(py::object& product, const py::object& value) const { product *= value; }
};

}  // namespace

void bind_hypergraph(py::module_& module) {
  py::class_<Hypergraph, std::shared_ptr<Hypergraph>>(module, "Hypergraph")
      .def_property_readonly("node_count",
                             [](const Hypergraph& graph) { return graph.nodes.size(); })
      .def_property_readonly("edge_count",
                             [](const Hypergraph& graph) { return graph.edges.size(); })
      .def("node",
           [](const Hypergraph& graph, NodeId id) {
             const Hypergraph::Node& node = graph.nodes.at(id);
             const Place& place = graph.place(id);
             return py::make_tuple(py::make_tuple(place.span.begin, place.span.end), place.label,
                                   place.group, node.first_edge, node.end_edge);
           })
      .def("edge",
           [](const Hypergraph& graph, EdgeId id) {
             const Hypergraph::Edge& edge = graph.edges.at(id);
             const RuleOrigin& origin = *edge.rule->origin;
             const auto tails = graph.tails(edge);
             std::vector<FeatureValue> features;
             graph.append_features(edge, features);
             return py::make_tuple(edge.head, std::vector(tails.begin(), tails.end()),
                                   name_of(origin.kind), origin.model,
                                   origin.details(*edge.rule).text, to_list(features), edge.score);
           })
      .def("count_derivations",
           [](const Hypergraph& graph) { return inside(graph, CountSemiring()).back(); })
      .def(
          "log_inside", [](const Hypergraph& graph) { return inside(graph, LogSemiring()).back(); },
          py::call_guard<py::gil_scoped_release>())
      .def("best", [](const Hypergraph& graph) {
        return interruptible([&](const Stop& stop) {
          KBest kbest(graph, KBest::kAllDerivations);
          const KBest::Entry best = *kbest.find(graph.goal(), 0, stop);
          return to_translation(graph, kbest.derivation(best), best.score, true);
        });
      });
}

}  // namespace jointdec
