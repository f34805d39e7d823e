"""A development set: its segments, each with its references."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from typing import Self

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, as_paths, name_of
from jointdec.formats.inputs import Input, read_inputs
from jointdec.formats.lines import check_stdin_once
from jointdec.formats.references import References, read_references
from jointdec.formats.sgml import Segment
from jointdec.formats.trees import parse_tree


@dataclass(frozen=True)
class DevelopmentSet:
    items: list[Input]
    has_trees: bool
    references: References  # with at least one for each item

    @classmethod
    def of_pairs(
        cls, sources: Sequence[str], targets: Sequence[str], trees: Sequence[str] | None = None
    ) -> Self:
        """A set of raw sentences in memory, such as a held-out part of a corpus."""
        items = [
            Input(source, trees[index] if trees else None, f"held-out pair {index + 1}")
            for index, source in enumerate(sources)
        ]
        return cls(items, bool(trees), References([[target] for target in targets]))


def source_text(item: Input) -> str:
    """The item's sentence, or else the leaves of its tree."""
    if item.text is None and item.tree:
        with suppress(Error):  # Tuning reports a malformed tree itself.
            return " ".join(parse_tree(item.tree).words())
    return item.text or ""


def read_development_set(
    source: StrPath,
    refs: StrPath | Sequence[StrPath],
    trees: StrPath | None = None,
    input_format: str = "auto",
    language: str | None = None,
) -> DevelopmentSet:
    """The segments that have references. `language` is the target language, if it is known.

    It needs no system, so `train` can check the files before its long work.
    """
    paths = as_paths(refs)
    check_stdin_once(source, trees, *paths)
    inputs = read_inputs(source, trees, input_format)
    items = list(inputs.items)
    segments = [
        item.segment or Segment(item.text or item.tree or "", str(number), number)
        for number, item in enumerate(items, 1)
    ]
    references = read_references(paths, segments, source, language)
    items = list(compress(items, references.texts))
    references = references.without_gaps()
    if not any((item.text or item.tree or "").strip() for item in items):
        raise Error(f"{name_of(source)} has no sentence to tune on")
    if not any(text.strip() for texts in references.texts for text in texts):
        raise Error(f"all references are blank in {', '.join(map(name_of, paths))}")
    return DevelopmentSet(items, inputs.has_trees, references)
