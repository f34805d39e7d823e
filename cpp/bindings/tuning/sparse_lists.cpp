#include "tuning/sparse_lists.h"

#include "bindings/tuning/arrays.h"
#include "tuning/candidates.h"

namespace jointdec::tuning {

void bind_sparse_lists(py::module_& module) {
  module.def("sparse_candidates", [](const Decoder& decoder, const Source& source,
                                     const Request& request, const Stop& stop) {
    const SparseCandidates found =
        without_gil([&] { return sparse_candidates(decoder, source, request, stop); });
    return py::make_tuple(found.translations, to_array(found.scores), found.names,
                          to_array(found.sizes), to_array(found.ids), to_array(found.values));
  });
  py::class_<SparseLists>(module, "SparseLists")
      .def(py::init<Metric, size_t, size_t>())
      .def(
          "add",
          [](SparseLists& lists, const std::vector<std::string>& references,
             const std::vector<std::string_view>& texts, const Array<double>& offsets,
             const Array<uint32_t>& sizes, const Array<uint32_t>& ids, const Array<float>& values) {
            std::vector<FeatureValue> pairs;
            for (const uint32_t* id = ids.data(); float value : view(values, ids.size())) {
              pairs.push_back({*id++, value});
            }
            lists.add(references, texts, view(offsets, texts.size()), view(sizes, texts.size()),
                      std::move(pairs));
          })
      .def("expect",
           [](SparseLists& lists, const Array<double>& weights, double sharpness,
              const Array<uint32_t>& segments) {
             auto values = view(weights, lists.feature_count());
             auto chosen = view(segments, segments.size());
             return to_array(without_gil([&] { return lists.expect(values, sharpness, chosen); }))
                 .reshape({chosen.size(), lists.statistic_count()});
           })
      .def("gradient", [](SparseLists& lists, const Array<double>& gains) {
        auto values = view(gains, lists.statistic_count());
        return to_array(without_gil([&] { return lists.gradient(values); }));
      });
}

}  // namespace jointdec::tuning
