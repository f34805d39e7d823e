// The input is a bracketed tree. Moses XML becomes one in Python: see tree_files.py.
#include "base/error.h"
#include "exercise.h"
#include "grammar/tree.h"

using namespace jointdec;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Tree tree;
  try {
    tree = parse_tree(as_text(data, size));
  } catch (const Error&) {
    return 0;
  }
  const Tree again = parse_tree(format_tree(tree));
  expect(again.nodes.size() == tree.nodes.size(), "a tree reads back as it was written");
  for (Binarize direction : {Binarize::kLeft, Binarize::kRight}) {
    const Tree binary = binarize(tree, direction);
    expect(binary.words() == tree.words(), "binarising keeps the words");
    for (const Tree::Node& node : binary.nodes) {
      expect(node.children.size() <= 2 && node.span.width() > 0, "nodes are binary and have words");
    }
  }
  return 0;
}
