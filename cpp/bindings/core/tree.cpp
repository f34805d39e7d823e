#include "grammar/tree.h"

#include "bindings/core/bindings.h"

namespace jointdec {

void bind_tree(py::module_& module) {
  py::class_<Tree>(module, "Tree")
      .def(py::init(&parse_tree))
      .def("words", &Tree::words)
      .def("__bool__", [](const Tree& tree) { return !tree.empty(); })
      .def("__str__", &format_tree);
  module.def("escape_brackets", &escape_brackets);
}

}  // namespace jointdec
