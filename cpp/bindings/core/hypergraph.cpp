#include "bindings/core/bindings.h"
#include "forest/distribution.h"
#include "forest/inside.h"
#include "forest/intersection.h"
#include "forest/ngrams.h"
#include "forest/packed_hypergraph.h"
#include "forest/storage.h"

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

py::tuple describe_node(const Hypergraph& graph, NodeId id) {
  constexpr const char* kRoles[] = {"span", "tree", "union", "glue", "goal"};
  const Hypergraph::Node& node = graph.nodes.at(id);
  const Place& place = graph.place(id);
  return py::make_tuple(py::make_tuple(place.span.begin, place.span.end), place.label,
                        kRoles[place.role], place.group, node.first_edge, node.end_edge);
}

py::tuple describe_edge(const Hypergraph& graph, EdgeId id) {
  const Hypergraph::Edge& edge = graph.edges.at(id);
  const RuleOrigin& origin = *edge.rule->origin;
  const auto tails = graph.tails(edge);
  py::list target;
  for (Symbol part : edge.rule->target()) {
    const uint32_t id = symbol::id(part);
    symbol::is_word(part) ? target.append(graph.context->target_word(id)) : target.append(id);
  }
  std::vector<FeatureValue> features;
  graph.append_features(edge, features);
  return py::make_tuple(edge.head, std::vector(tails.begin(), tails.end()), name_of(origin.kind),
                        origin.model, origin.details(*edge.rule).text, target, to_list(features),
                        edge.score);
}

// One field of each item, without a copy. The array keeps `owner` alive.
template <class Item, class Field>
py::array column(const std::vector<Item>& items, Field Item::* field, py::handle owner) {
  return py::array_t<Field>({items.size()}, {sizeof(Item)}, &(items[0].*field), owner);
}

py::dict arrays(const py::object& self) {
  const auto& graph = self.cast<const Hypergraph&>();
  py::array_t<int32_t> models(graph.edges.size()), groups(graph.nodes.size());
  py::array_t<uint32_t> spans({graph.nodes.size(), size_t{2}});
  int32_t *model = models.mutable_data(), *group = groups.mutable_data();
  uint32_t* bound = spans.mutable_data();
  for (const Hypergraph::Edge& edge : graph.edges) *model++ = edge.rule->origin->model;
  for (NodeId node = 0; node < graph.nodes.size(); ++node) {
    const Place& place = graph.place(node);
    *group++ = place.group;
    *bound++ = place.span.begin;
    *bound++ = place.span.end;
  }
  py::dict named;
  named["spans"] = spans;
  named["groups"] = groups;
  named["first_edges"] = column(graph.nodes, &Hypergraph::Node::first_edge, self);
  named["heads"] = column(graph.edges, &Hypergraph::Edge::head, self);
  named["scores"] = column(graph.edges, &Hypergraph::Edge::score, self);
  named["models"] = models;
  named["arities"] = column(graph.edges, &Hypergraph::Edge::arity, self);
  named["first_tails"] = column(graph.edges, &Hypergraph::Edge::first_tail, self);
  named["tails"] = py::array_t<NodeId>(graph.tail_ids.size(), graph.tail_ids.data(), self);
  return named;
}

py::array feature_matrix(const Hypergraph& graph) {
  const size_t width = graph.context->run->features.size();
  py::array_t<float> matrix({graph.edges.size(), width});
  interruptible([&, row = matrix.mutable_data()](const Stop& stop) mutable {
    std::vector<FeatureValue> features;
    for (const Hypergraph::Edge& edge : graph.edges) {
      stop.check();
      features.clear();
      graph.append_features(edge, features);
      std::fill_n(row, width, 0);
      for (const auto [id, value] : features) row[id] += value;
      row += width;
    }
  });
  return matrix;
}

py::tuple pack(const Hypergraph& graph, size_t string_limit) {
  const PackedHypergraph packed =
      interruptible([&](const Stop& stop) { return pack_by_string(graph, string_limit, stop); });
  py::list nodes, edges;
  for (const auto& [span, translation, masses, posterior] : packed.nodes) {
    nodes.append(
        py::make_tuple(py::make_tuple(span.begin, span.end), translation, masses, posterior));
  }
  for (const auto& [head, tails, model, rule, posterior] : packed.edges) {
    edges.append(py::make_tuple(head, tails, model, rule, posterior));
  }
  return py::make_tuple(nodes, edges);
}

}  // namespace

void bind_hypergraph(py::module_& module) {
  py::class_<Hypergraph, std::shared_ptr<Hypergraph>>(module, "Hypergraph")
      .def(py::init([](std::string_view bytes, const std::string& name) {
        return interruptible([&](const Stop& stop) { return read_hypergraph(bytes, name, stop); });
      }))
      .def("store",
           [](const Hypergraph& graph) {
             return py::bytes(
                 interruptible([&](const Stop& stop) { return write_hypergraph(graph, stop); }));
           })
      .def_property_readonly("node_count",
                             [](const Hypergraph& graph) { return graph.nodes.size(); })
      .def_property_readonly("edge_count",
                             [](const Hypergraph& graph) { return graph.edges.size(); })
      .def_readonly("has_lm", &Hypergraph::has_lm)
      .def("run",
           [](const Hypergraph& graph) {
             const RunNames& run = *graph.context->run;
             return py::make_tuple(run.models, run.groups, to_list(run.features), run.weights);
           })
      .def("sentence",
           [](const Hypergraph& graph) {
             const ForestContext& context = *graph.context;
             // The tree that stands in for a failed parse has no labels.
             const bool parsed = !context.tree.empty() && !context.tree.nodes.back().label.empty();
             return py::make_tuple(
                 context.source, parsed ? std::optional(format_tree(context.tree)) : std::nullopt);
           })
      .def("target_words",
           [](const Hypergraph& graph) {
             Vocabulary words;
             for (const Hypergraph::Edge& edge : graph.edges) {
               for (Symbol part : edge.rule->target()) {
                 if (symbol::is_word(part)) words.add(graph.context->target_word(symbol::id(part)));
               }
             }
             return to_list(words);
           })
      .def("node", &describe_node)
      .def("edge", &describe_edge)
      .def("arrays", &arrays)
      .def("feature_matrix", &feature_matrix)
      .def("count_derivations",
           [](const Hypergraph& graph) { return inside(graph, CountSemiring()).back(); })
      .def("intersect",
           [](const Hypergraph& graph, const std::vector<std::string>& words) {
             return interruptible([&](const Stop& stop) { return intersect(graph, words, stop); });
           })
      .def("best_paths",
           [](const Hypergraph& graph) {
             const BestPaths best = interruptible([&](const Stop&) { return BestPaths(graph); });
             return py::make_tuple(to_array(best.inside), to_array(best.outside));
           })
      .def("split_by_ends",
           [](const Hypergraph& graph, size_t limit) {
             return interruptible(
                 [&](const Stop& stop) { return split_by_ends(graph, limit, stop); });
           })
      .def("pack", &pack);
}

}  // namespace jointdec
