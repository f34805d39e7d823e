"""Fuzz the Python part of reading trees: telling them from text, several lines, traces and XML."""

import sys

import atheris

with atheris.instrument_imports(include=["jointdec.formats"]):
    from jointdec import Error
    from jointdec.formats.input_kinds import holds_trees
    from jointdec.formats.trees import is_tree, parse_tree, split_trees, tree_over


def read(data: bytes) -> None:
    lines = data.decode(errors="replace").split("\n")
    holds_trees(lines, may_read_ahead=True)
    numbers = []
    for number, text in split_trees(lines):
        numbers.append(number)
        is_tree(str(text))
        try:
            tree = parse_tree(str(text))
        except Error:
            continue
        assert parse_tree(str(tree)).words() == tree_over(tree, tree.words()).words()
    assert numbers == sorted(set(numbers))


atheris.Setup(sys.argv, read)
atheris.Fuzz()
