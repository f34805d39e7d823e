"""A development set: its segments, each with its references."""

from collections.abc import Sequence
from dataclasses import dataclass

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, as_paths, name_of
from jointdec.formats.inputs import Input, read_inputs, references_of
from jointdec.formats.lines import check_stdin_once


@dataclass(frozen=True)
class DevelopmentSet:
    items: list[Input]
    has_trees: bool
    references: list[list[str]]  # for each item


def read_development_set(
    source: StrPath,
    refs: StrPath | Sequence[StrPath],
    trees: StrPath | None = None,
    input_format: str = "auto",
) -> DevelopmentSet:
    """It needs no system, so `train` can check the files before its long work."""
    paths = as_paths(refs)
    check_stdin_once(source, trees, *paths)
    inputs = read_inputs(source, trees, input_format)
    items = list(inputs.items)
    references = references_of(items, source, paths)
    if not any((item.text or item.tree or "").strip() for item in items):
        raise Error(f"{name_of(source)} has no sentence to tune on")
    if not any(text.strip() for texts in references for text in texts):
        raise Error(f"all references are blank in {', '.join(map(name_of, paths))}")
    return DevelopmentSet(items, inputs.has_trees, references)
