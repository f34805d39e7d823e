// Binds the k-best lists and distributions of a hypergraph. Each keeps its hypergraph alive.
#include "bindings/core/bindings.h"
#include "decoder/consensus.h"
#include "forest/kbest.h"
#include "forest/pruning.h"

namespace jointdec {
namespace {

struct Ranking {
  const Hypergraph& graph;
  KBest kbest;
};

std::vector<Translation> sample(const Distribution& distribution, size_t count, uint64_t seed) {
  return interruptible([&](const Stop& stop) {
    const Hypergraph& graph = distribution.graph();
    std::mt19937_64 random(seed);
    TranslationList samples;
    while (samples.size() < count) {
      stop.check();
      const Derivation derivation = distribution.sample(random);
      double score = 0;
      for (EdgeId id : derivation) score += graph.edges[id].score;
      samples.add(to_translation(graph, derivation, score, true));
    }
    return samples.take();
  });
}

py::dict named_ngram_posteriors(const Distribution& of_split) {
  const auto [ngrams, posteriors] = interruptible([&](const Stop& stop) {
    const EdgeNgrams made(of_split.graph(), stop);
    return std::pair(made.all(), ngram_posteriors(of_split, made, stop));
  });
  py::dict named;
  for (size_t id = 0; id < ngrams.size(); ++id) {
    py::tuple words(ngrams[id].size);
    for (size_t at = 0; at < words.size(); ++at) {
      words[at] = of_split.graph().context->target_word(ngrams[id].words[at]);
    }
    named[words] = posteriors[id];
  }
  return named;
}

}  // namespace

void bind_inspection(py::module_& module) {
  using Released = py::call_guard<py::gil_scoped_release>;

  py::class_<Ranking>(module, "KBest")
      .def(py::init([](const Hypergraph& graph, bool distinct) {
             const auto filter = distinct ? KBest::kDistinctStrings : KBest::kAllDerivations;
             const py::gil_scoped_release released;
             return new Ranking{graph, KBest(graph, filter)};
           }),
           py::keep_alive<1, 2>())
      .def("find", [](Ranking& ranking, NodeId node, size_t rank) {
        return interruptible([&](const Stop& stop) -> std::optional<Translation> {
          const auto entry = ranking.kbest.find(node, rank, stop);
          if (!entry) return std::nullopt;
          return to_translation(ranking.graph, ranking.kbest.derivation(*entry), entry->score,
                                true);
        });
      });

  py::class_<Distribution>(module, "Distribution")
      .def(py::init([](const Hypergraph& graph, double scale) {
             const py::gil_scoped_release released;
             return new Distribution(graph, scale);
           }),
           py::keep_alive<1, 2>())
      .def("log_total", [](const Distribution& self) { return self.inside().back(); })
      .def("inside", [](const Distribution& self) { return to_array(self.inside()); })
      .def("outside",
           [](const Distribution& self) {
             return to_array(interruptible([&](const Stop&) { return self.outside(); }));
           })
      .def("posteriors",
           [](const Distribution& self) {
             const auto of = interruptible([&](const Stop&) { return self.posteriors(); });
             return py::make_tuple(to_array(of.nodes), to_array(of.edges));
           })
      .def("entropy", &Distribution::entropy, Released())
      .def("expected_features",
           [](const Distribution& self) {
             return interruptible([&](const Stop& stop) { return self.expected_features(stop); });
           })
      .def("ngram_posteriors", &named_ngram_posteriors)
      .def("sample", &sample)
      .def("prune", &prune_by_posterior, Released());
}

}  // namespace jointdec
