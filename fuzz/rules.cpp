// The input is a text table. Its first three bytes choose the kind, the dialect and the escape.
#include <ranges>

#include "exercise.h"
#include "grammar/rule_format.h"
#include "grammar/table_builder.h"

using namespace jointdec;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 3) return -1;
  const Kind& kind = kKinds[data[0] % std::size(kKinds)];
  const auto dialect = static_cast<Dialect>(data[1] % 4);
  const auto escape = static_cast<Escape>(data[2] % 2);
  TableBuilder builder(kind, dialect, escape, "rules");
  size_t accepted = 0;
  for (const auto line : std::views::split(as_text(data + 3, size - 3), '\n')) {
    const std::string_view text(line.begin(), line.end());
    if (!is_utf8(text)) continue;  // Python refuses those
    try {
      builder.add_line(text);
      ++accepted;
    } catch (const Error&) {
    }
  }

  // What the parser accepts must be a sound table, so an Error here is a fault.
  const std::shared_ptr<const Table> table = builder.finish(Stop());
  size_t rules = 0;
  table->for_each_rule([&](const TableRule& rule) {
    format_rule(rule, table->names(), table->shape(), escape);
    ++rules;
  });
  expect(rules == table->rule_count() && rules <= accepted, "the table has the lines' rules");
  // Decoding takes far longer than reading, so only some inputs get it.
  const size_t choices = std::hash<std::string_view>()(as_text(data, size));
  if (choices % 8 > 0 || rules == 0 || !table->suits(kind)) return 0;
  try {
    decode_with(table, kind, choices / 8);
  } catch (const Error& error) {
    expect(!std::strstr(error.what(), "damaged"), "a table made from text is not damaged");
  }
  return 0;
}
