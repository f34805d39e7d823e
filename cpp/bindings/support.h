// What every extension module needs.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>
#include <future>

#include "base/error.h"
#include "base/stop.h"

namespace jointdec {

namespace py = pybind11;

// Makes this module raise jointdec.Error for an Error.
inline void translate_errors() {
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const Error& error) {
      // A message may quote bytes from a damaged file.
      py::object message = py::bytes(error.what()).attr("decode")("utf-8", "replace");
      py::set_error(py::module_::import("jointdec.base.errors").attr("Error"), message);
    }
  });
}

// Runs work(stop) without the GIL, on a thread of its own, so that Ctrl-C can end it.
template <class Work>
auto interruptible(Work work) {
  Stop stop;
  py::gil_scoped_release released;
  auto result = std::async(std::launch::async, [&] { return work(std::as_const(stop)); });
  while (result.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    py::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) {
      stop.request();
      throw py::error_already_set();
    }
  }
  return result.get();
}

}  // namespace jointdec
