#include "bindings/core/bindings.h"
#include "grammar/table_builder.h"
#include "grammar/table_format.h"
#include "models/grammar.h"

namespace jointdec {

namespace {

// The labels at the roots of a tree table's fragments.
std::vector<std::string> root_labels(const Table& table) {
  std::vector<std::string> labels;
  for (uint32_t index = 0; index < table.root().child_count; ++index) {
    const Symbol first = table.symbol_at(table.root(), index);
    if (symbol::type(first) == symbol::kOpen && symbol::id(first) < table.names().source.size()) {
      labels.emplace_back(table.names().source[symbol::id(first)]);
    }
  }
  return labels;
}

}  // namespace

void bind_table(py::module_& module) {
  module.attr("TABLE_MAGIC") = py::bytes(table_format::kMagic);
  py::list kinds;
  for (const Kind& kind : kKinds) {
    kinds.append(py::make_tuple(kind.name, kind.shape == SourceShape::kTree, kind.has_labels));
  }
  module.attr("KINDS") = kinds;
  py::enum_<Dialect>(module, "Dialect")
      .value("cdec", Dialect::kCdec)
      .value("joshua", Dialect::kJoshua)
      .value("moses", Dialect::kMoses)
      .value("travatar", Dialect::kTravatar);
  py::enum_<Escape>(module, "Escape").value("none", Escape::kNone).value("xml", Escape::kXml);
  module.def("unescape_entities",
             [](std::string_view text) { return unescape_word(text, Escape::kXml); });
  module.def("escape_entities",
             [](std::string_view text) { return escape_word(text, Escape::kXml); });
  module.def("table_feature_name", &table_feature_name);

  py::class_<Table, std::shared_ptr<Table>>(module, "Table", py::buffer_protocol())
      .def(py::init(&Table::open))
      .def_property_readonly("rule_count", &Table::rule_count)
      .def_property_readonly("is_flat", &Table::is_flat)
      .def_property_readonly("features",
                             [](const Table& table) { return to_list(table.names().features); })
      .def_property_readonly("root_labels", &root_labels)
      .def("has_word",
           [](const Table& table, std::string_view word) {
             return table.names().source.find(word) != Vocabulary::kAbsent;
           })
      .def("check",
           [](const Table& table) { interruptible([&](const Stop& stop) { table.check(stop); }); })
      .def_buffer([](const Table& table) {
        return py::buffer_info(reinterpret_cast<const uint8_t*>(table.bytes().data()),
                               table.bytes().size());
      });

  py::class_<TableBuilder>(module, "TableBuilder")
      .def(py::init([](const std::string& kind, Dialect dialect, Escape escape, std::string name) {
        return TableBuilder(kind_named(kind), dialect, escape, std::move(name));
      }))
      .def(
          "add_lines",
          [](TableBuilder& builder, const std::vector<std::string>& lines) {
            for (const std::string& line : lines) builder.add_line(line);
          },
          py::call_guard<py::gil_scoped_release>())
      .def("finish", [](TableBuilder& builder) {
        return interruptible([&](const Stop& stop) { return builder.finish(stop); });
      });
}

}  // namespace jointdec
