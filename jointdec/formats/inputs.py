"""What `decode` reads: sentences, trees or a test set, perhaps with a file of trees beside."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, tee
from pathlib import Path

from jointdec.base.checks import check_choice
from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.paths import STDIN, StrPath, name_of, place
from jointdec.formats.lines import read_lines_or_faults
from jointdec.formats.sgml import Segment, opens_test_set
from jointdec.formats.trees import is_tree, split_trees

INPUT_FORMATS = ("auto", "text", "tree", "sgml")

_Lines = Iterator[str | Error]


@dataclass(frozen=True)
class Input:
    """One segment to translate, as the user gave it. It has a text, a tree or both."""

    text: str | None = None
    tree: str | None = None
    where: str = ""  # for messages
    tree_where: str = ""
    fault: Error | None = None  # if reading it failed already
    segment: Segment | None = None  # if it is from a test set
    forced: Sequence[str | Sequence[str]] | None = None  # translations to score, with no search


@dataclass(frozen=True)
class Inputs:
    items: Iterator[Input]  # read only as they are needed
    has_trees: bool
    count: int | None


def read_inputs(
    path: StrPath, trees: StrPath | None = None, input_format: str = "auto", *, count: bool = False
) -> Inputs:
    """With `count`, a file is read once ahead to count its segments. With `trees` it always is."""
    check_choice("the input format", input_format, INPUT_FORMATS)
    if trees is None:
        items, are_trees = _read(path, input_format)
        total = None
        if count and can_reread(path):
            total = sum(1 for _ in items)
            items, _ = _read(path, input_format)
        return Inputs(items, are_trees, total)

    if path == STDIN and trees == STDIN:
        raise Error("the sentences and their trees cannot both come from standard input")
    if input_format == "tree":
        raise Error("the input is trees already, so leave out the separate file of trees")
    sentences, sentence_count = _counted(path, input_format, may_be_trees=False)
    parses, tree_count = _counted(trees, "tree", may_be_trees=True)
    if sentence_count != tree_count:
        raise Error(
            f"{name_of(path)} has {sentence_count} segments, but {name_of(trees)} has"
            f" {tree_count} trees; give a blank line for a sentence without one"
        )
    paired = (
        replace(item, tree=parse.tree, tree_where=parse.where, fault=item.fault or parse.fault)
        for item, parse in zip(sentences, parses, strict=False)
    )
    return Inputs(paired, True, sentence_count)


def references_of(
    items: Sequence[Input], path: StrPath, refs: Sequence[StrPath]
) -> list[list[str]]:
    """The references in all of `refs` for each of `items`, which came from `path`."""
    from jointdec.formats.test_sets import read_references

    segments = [
        item.segment or Segment(item.text or item.tree or "", str(number), number)
        for number, item in enumerate(items, 1)
    ]
    return read_references(refs, segments, path)


def with_references(inputs: Inputs, path: StrPath, refs: StrPath) -> Inputs:
    """With the translations in `refs` to be forced. All is read at once, to pair it up."""
    items = list(inputs.items)
    pairs = zip(items, references_of(items, path, [refs]), strict=True)
    forced = (replace(item, forced=references) for item, references in pairs)
    return Inputs(forced, inputs.has_trees, len(items))


def can_reread(path: StrPath) -> bool:
    return path != STDIN and Path(path).is_file()


def _counted(path: StrPath, form: str, may_be_trees: bool) -> tuple[Iterable[Input], int]:
    items, _ = _read(path, form, may_be_trees)
    if can_reread(path):
        return _read(path, form, may_be_trees)[0], sum(1 for _ in items)
    kept = list(items)
    return kept, len(kept)


def _read(path: StrPath, form: str, may_be_trees: bool = True) -> tuple[Iterator[Input], bool]:
    lines = read_lines_or_faults(path)
    if form == "auto":
        form, lines = _recognise(lines, path, may_be_trees)
    if form == "sgml":
        return _test_set(lines, path), False
    numbered = split_trees(lines) if form == "tree" else enumerate(lines, 1)

    def items() -> Iterator[Input]:
        for number, text in numbered:
            where = place(path, number)
            if isinstance(text, Error):
                yield Input(where=where, fault=text)
            elif form == "tree":
                yield Input(tree=text, where=where, tree_where=where)
            else:
                yield Input(text=text, where=where)

    return items(), form == "tree"


def _recognise(lines: _Lines, path: StrPath, may_be_trees: bool) -> tuple[str, _Lines]:
    """Reads no further than the first segment that is not blank."""
    lines, ahead = tee(lines)
    first = next((line for line in ahead if isinstance(line, Error) or line.strip(" \t")), "")
    if isinstance(first, Error):
        return "text", lines
    if opens_test_set(first):
        return "sgml", lines
    if may_be_trees and first.lstrip(" \t").startswith(("(", "<tree")):
        _, text = next(split_trees(chain([first], ahead)))
        if is_tree(str(text)):
            return "tree", lines
        if first.count("(") > 1:
            advice = "so it is read as text; if it holds trees, give --input-format tree"
            message = f"{name_of(path)} does not start with a tree, {advice}"
            warnings.warn(message, JointdecWarning, stacklevel=2)
    return "text", lines


def _test_set(lines: _Lines, path: StrPath) -> Iterator[Input]:
    from jointdec.formats.test_sets import read_test_set

    def whole(line: str | Error) -> str:
        if isinstance(line, Error):
            raise line
        return line

    segments = read_test_set(map(whole, lines), path)
    return (Input(text=each.text, where=place(path, each.line), segment=each) for each in segments)
