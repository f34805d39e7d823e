#include "tuning/point.h"

#include "bindings/tuning/arrays.h"

namespace jointdec::tuning {

// Each call makes only one pass over the pool, so it returns soon enough without a check for
// Ctrl-C.
void bind_point(py::module_& module) {
  py::class_<Point>(module, "Point")
      .def(py::init([](const Pool& pool, const Array<double>& weights, size_t threads) {
             auto values = view(weights, pool.feature_count);
             return without_gil([&] { return Point(pool, values, threads); });
           }),
           py::keep_alive<1, 2>())
      .def("move_to",
           [](Point& point, const Array<double>& weights) {
             auto values = view(weights, point.pool().feature_count);
             without_gil([&] { point.move_to(values); });
           })
      .def_property_readonly("segment_count",
                             [](const Point& point) { return point.pool().segments.size(); })
      .def("winners", &Point::winners)
      .def("score", &Point::score)
      .def("profile",
           [](const Point& point, const Array<double>& direction, double low, double high) {
             auto values = view(direction, point.pool().feature_count);
             Profile profile = without_gil([&] { return point.profile(values, low, high); });
             return py::make_tuple(to_array(profile.steps), to_array(profile.scores));
           })
      .def("expect",
           [](Point& point, double sharpness) {
             return to_array(without_gil([&] { return point.expect(sharpness); }));
           })
      .def("gradient", [](const Point& point, const Array<double>& gains, double sharpness) {
        auto values = view(gains, statistic_count(point.pool().metric));
        return to_array(without_gil([&] { return point.gradient(values, sharpness); }));
      });
}

}  // namespace jointdec::tuning
