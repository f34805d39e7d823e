"""The target tree that a derivation of s2t and t2t rules builds."""

import re
from collections.abc import Sequence

from jointdec import _core
from jointdec.results.derivation import Derivation

NO_LABEL = "X"
_GLUE = "GLUE"
_PART_OF_A_NODE = re.compile(r".*[^']'")  # from binarisation. The Penn Treebank has a tag ''.


def target_tree(derivation: Derivation) -> str:
    """In brackets, with a node for each rule that yields words."""
    below: dict[Derivation, list[str]] = {}
    for step in reversed(list(derivation)):
        children = [
            child
            for part in step.target
            for child in (
                [_core.escape_brackets(part)] if isinstance(part, str) else below[step.tails[part]]
            )
        ]
        label = step.label if step.kind == "table" else NO_LABEL
        is_node = step.model and children and not _PART_OF_A_NODE.fullmatch(label)
        below[step] = [_node(label, children)] if is_node else children
    pieces = below[derivation]
    return pieces[0] if len(pieces) == 1 and pieces[0][0] == "(" else _node(_GLUE, pieces)


def flat_tree(words: Sequence[str]) -> str:
    return _node(NO_LABEL, [*map(_core.escape_brackets, words)])


def _node(label: str, children: list[str]) -> str:
    return f"({_core.escape_brackets(label)} {' '.join(children)})" if children else ""
