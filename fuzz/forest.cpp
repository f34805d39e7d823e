// The input is a saved forest as it is inside its zlib stream, so no checksum stands in the way.
#include "base/error.h"
#include "exercise.h"
#include "forest/storage.h"

using namespace jointdec;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Stop stop;
  Hypergraph graph;
  try {
    graph = read_hypergraph(as_text(data, size), "forest", stop);
  } catch (const Error&) {
    return 0;
  }
  run_algorithms(graph);
  const Hypergraph again = read_hypergraph(write_hypergraph(graph, stop), "forest", stop);
  expect(again.edges.size() == graph.edges.size(), "a forest reads back as it was written");
  return 0;
}
