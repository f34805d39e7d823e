#include "bindings/tuning/arrays.h"
#include "tuning/envelope.h"

namespace jointdec::tuning {
namespace {

using Pairs = std::vector<std::pair<double, double>>;

std::vector<Line> to_lines(const Pairs& pairs) {
  std::vector<Line> lines;
  for (auto [slope, intercept] : pairs) lines.push_back({slope, intercept});
  return lines;
}

py::list to_list(const std::vector<Piece>& pieces) {
  py::list list;
  for (auto [begin, winner] : pieces) list.append(py::make_tuple(begin, winner));
  return list;
}

}  // namespace

PYBIND11_MODULE(_tuning, module) {
  translate_errors();
  bind_pool(module);
  bind_point(module);
  bind_candidates(module);
  bind_sparse_lists(module);
  module.def("line_envelope", [](const Pairs& lines, double low, double high) {
    std::vector<Piece> pieces;
    line_envelope(to_lines(lines), low, high, pieces);
    return to_list(pieces);
  });
  module.def("curve_envelope", [](const std::vector<Pairs>& sums, double low, double high) {
    std::vector<std::vector<Line>> terms;
    std::vector<Curve> curves;
    for (const Pairs& sum : sums) terms.push_back(to_lines(sum));
    for (uint32_t i = 0; i < terms.size(); ++i) curves.push_back({terms[i], i});
    std::vector<Piece> pieces;
    curve_envelope(curves, low, high, pieces);
    return to_list(pieces);
  });
}

}  // namespace jointdec::tuning
