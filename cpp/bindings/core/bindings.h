#pragma once

#include <pybind11/numpy.h>

#include "bindings/support.h"
#include "forest/context.h"
#include "forest/rule.h"

namespace jointdec {

void bind_tree(py::module_& module);
void bind_table(py::module_& module);
void bind_language_model(py::module_& module);
void bind_learning(py::module_& module);
void bind_translation(py::module_& module);
void bind_hypergraph(py::module_& module);
void bind_inspection(py::module_& module);
void bind_features(py::module_& module);
void bind_decoder(py::module_& module);
void bind_decision(py::module_& module);

// Runs work(stop) without the GIL, until the caller's Stop is requested. If the caller gives none,
// Ctrl-C stops the work.
template <class Work>
auto run_until(const Stop* from_caller, Work work) {
  if (!from_caller) return interruptible(work);
  const py::gil_scoped_release released;
  return work(*from_caller);
}

inline py::list to_list(const Vocabulary& vocabulary) {
  py::list names;
  for (WordId id = 0; id < vocabulary.size(); ++id) names.append(vocabulary[id]);
  return names;
}

inline py::list to_list(const std::vector<FeatureValue>& features) {
  py::list pairs;
  for (const auto [id, value] : features) pairs.append(py::make_tuple(id, value));
  return pairs;
}

inline py::array to_array(const std::vector<double>& values) {
  return py::array_t<double>(values.size(), values.data());
}

}  // namespace jointdec
