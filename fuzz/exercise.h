// What the product does with a table or a forest, once it has read one.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace jointdec {

struct Hypergraph;
struct Kind;
class Table;

inline std::string_view as_text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline void expect(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "not so: %s\n", claim);
  std::abort();
}

// Translates a sentence made of the table's own rules. The bits of `choices` set the options.
void decode_with(const std::shared_ptr<const Table>& table, const Kind& kind, size_t choices);

void run_algorithms(const Hypergraph& graph);

}  // namespace jointdec
