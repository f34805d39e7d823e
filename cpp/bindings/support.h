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

// A message may quote bytes from a damaged file, which need not be UTF-8.
inline py::object decoded(const std::string& message) {
  return py::bytes(message).attr("decode")("utf-8", "replace");
}

// Makes this module raise an Error or a LimitError as the Python exception of the same name.
inline void translate_errors() {
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    auto type = [](const char* name) -> py::object {
      return py::module_::import("jointdec.base.errors").attr(name);
    };
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const LimitError& error) {
      py::set_error(type("LimitError"), py::make_tuple(decoded(error.cause), error.advice));
    } catch (const Error& error) {
      py::set_error(type("Error"), decoded(error.what()));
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
