#pragma once

#include <pybind11/numpy.h>

#include <span>

#include "bindings/support.h"

namespace jointdec::tuning {

template <class Value>
using Array = py::array_t<Value, py::array::c_style | py::array::forcecast>;

template <class Value>
std::span<const Value> view(const Array<Value>& array, size_t size) {
  if (static_cast<size_t>(array.size()) != size) throw py::value_error("an array of a wrong size");
  return {array.data(), size};
}

template <class Value>
Array<Value> to_array(const std::vector<Value>& values) {
  return Array<Value>(values.size(), values.data());
}

template <class Work>
auto without_gil(Work work) {
  py::gil_scoped_release released;
  return work();
}

void bind_pool(py::module_& module);
void bind_point(py::module_& module);
void bind_candidates(py::module_& module);
void bind_sparse_lists(py::module_& module);

}  // namespace jointdec::tuning
