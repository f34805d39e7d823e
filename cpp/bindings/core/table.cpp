#include "bindings/core/bindings.h"
#include "grammar/table_builder.h"
#include "grammar/table_format.h"
#include "index/index.h"
#include "models/grammar.h"

namespace jointdec {

namespace {

// The labels at the roots of a tree table's fragments.
std::vector<std::string> root_labels(const RuleSource& table) {
  std::vector<std::string> labels;
  for (Symbol first : table.first_symbols()) {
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

  py::class_<RuleSource, std::shared_ptr<RuleSource>>(module, "RuleSource")
      .def_property_readonly("is_flat", &RuleSource::is_flat)
      .def_property_readonly(
          "features", [](const RuleSource& rules) { return to_list(rules.names().features); })
      .def_property_readonly("root_labels", &root_labels)
      .def("has_word", [](const RuleSource& rules, std::string_view word) {
        return rules.names().source.find(word) != Vocabulary::kAbsent;
      });
  py::class_<PackedRules, RuleSource, std::shared_ptr<PackedRules>>(module, "PackedRules",
                                                                    py::buffer_protocol())
      .def_static(
          "open", [](const std::string& path) { return open_rules(PackedFile::open(path)); },
          py::call_guard<py::gil_scoped_release>())
      .def_property_readonly("rule_count",
                             [](const PackedRules& rules) { return rules.file().rule_count(); })
      .def("check",
           [](const PackedRules& rules) {
             interruptible([&](const Stop& stop) { rules.file().check(stop); });
           })
      .def_buffer([](const PackedRules& rules) {
        const std::string_view bytes = rules.file().bytes();
        return py::buffer_info(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
      });
  py::class_<Table, PackedRules, std::shared_ptr<Table>>(module, "Table");
  py::class_<Index, PackedRules, std::shared_ptr<Index>>(module, "Index")
      .def_property_readonly("pair_count", &Index::pair_count);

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
