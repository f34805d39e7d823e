#include "tuning/pool.h"

#include <numeric>

#include "bindings/tuning/arrays.h"

namespace jointdec::tuning {
namespace {

Pool make_pool(Metric metric, const std::vector<std::vector<std::string>>& references,
               size_t feature_count) {
  Pool pool{metric, feature_count, {}};
  for (auto& texts : references)
    pool.segments.emplace_back(References(metric, texts), feature_count);
  return pool;
}

size_t add_candidates(Pool& pool, size_t index, const std::vector<std::string_view>& new_texts,
                      const std::vector<uint32_t>& translations, const Array<uint32_t>& term_counts,
                      const Array<float>& features, const Array<double>& offsets) {
  Segment& segment = pool.segments.at(index);
  auto counts = view(term_counts, translations.size());
  size_t terms = std::accumulate(counts.begin(), counts.end(), size_t{0});
  size_t width = pool.feature_count, first = 0, added = 0;
  auto rows = view(features, terms * width);
  auto constants = view(offsets, terms);
  for (auto text : new_texts) segment.add_translation(text);
  for (size_t i = 0; i < counts.size(); first += counts[i++]) {
    if (counts[i] == 0 || translations[i] >= segment.translation_count()) {
      throw py::value_error("a candidate needs a translation and a term");
    }
    added += segment.add_candidate(translations[i], rows.subspan(first * width, counts[i] * width),
                                   constants.subspan(first, counts[i]));
  }
  return added;
}

void bind_metrics(py::module_& module) {
  py::enum_<Metric>(module, "Metric")
      .value("bleu", Metric::kBleu)
      .value("chrf", Metric::kChrf)
      .value("bleu_chrf", Metric::kBleuChrf)
      .value("accuracy", Metric::kAccuracy)
      .value("cer", Metric::kCer);
  auto bind_score = [&](const char* name, double (*score)(Metric, std::span<const double>)) {
    module.def(name, [score](Metric metric, const Array<double>& statistics) {
      return score(metric, view(statistics, statistic_count(metric)));
    });
  };
  bind_score("reported_score", reported_score);
  bind_score("metric_score", metric_score);
  bind_score("smooth_score", smooth_score);
  module.def(
      "segment_statistics",
      [](Metric metric, const std::vector<std::string>& references, const std::string& hypothesis) {
        std::vector<int32_t> statistics;
        References(metric, references).append_statistics(hypothesis, statistics);
        return statistics;
      },
      py::call_guard<py::gil_scoped_release>());
}

}  // namespace

void bind_pool(py::module_& module) {
  bind_metrics(module);
  py::class_<Pool>(module, "Pool")
      .def(py::init(&make_pool))
      .def("add", &add_candidates)
      .def("copy", [](const Pool& pool) { return pool; })
      .def("statistics", [](const Pool& pool, size_t index, size_t translation) {
        const Segment& segment = pool.segments.at(index);
        if (translation >= segment.translation_count()) throw py::index_error();
        auto values = segment.statistics(translation);
        return Array<int32_t>(values.size(), values.data());
      });
}

}  // namespace jointdec::tuning
