// The input is a packed table. Most seeds have no checksums, which would catch nearly any change.
#include "grammar/table.h"

#include "exercise.h"
#include "grammar/rule_format.h"

using namespace jointdec;

namespace {

template <class Work>
void allowing_errors(Work work) {
  try {
    work();
  } catch (const Error&) {
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::shared_ptr<const Table> table;
  allowing_errors([&] { table = Table::from_bytes(std::string(as_text(data, size)), "table"); });
  if (!table) return 0;
  allowing_errors([&] {
    table->for_each_rule([&](const TableRule& rule) {
      format_rule(rule, table->names(), table->shape(), Escape::kXml);
    });
  });
  const size_t choices = std::hash<std::string_view>()(as_text(data, size));
  for (const Kind& kind : kKinds) {
    allowing_errors([&] {
      if (table->suits(kind)) decode_with(table, kind, choices);
    });
  }
  return 0;
}
