"""What `decode` reads: sentences, trees or a test set, perhaps with a file of trees beside."""

import os
import stat
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, tee
from pathlib import Path

from jointdec.base.checks import check_choice
from jointdec.base.errors import Error, JointdecWarning, placed
from jointdec.base.paths import STDIN, StrPath, name_of, place
from jointdec.formats.blank_ends import Length, length_of, paired_length
from jointdec.formats.input_kinds import holds_trees, looks_like_tree
from jointdec.formats.lines import read_lines_or_faults
from jointdec.formats.sgml import Segment, opens_test_set
from jointdec.formats.trees import fault_without_sentence, split_trees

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
    """The segments in `path`, each with its tree from `trees` if that is given.

    With `count`, or with `trees`, a file is first read once to count its segments.
    """
    check_choice("the input format", input_format, INPUT_FORMATS)
    if trees is None:
        items, are_trees = _read(path, input_format)
        total = None
        if count and can_reread(path):
            total = sum(1 for _ in items)
            items, _ = _read(path, input_format)
        return Inputs(map(_alone, items) if are_trees else items, are_trees, total)

    if path == STDIN and trees == STDIN:
        raise Error("the sentences and their trees cannot both come from standard input")
    if input_format == "tree":
        raise Error("the input is trees already, so leave out the separate file of trees")
    sentences, sentence_length = _counted(path, input_format, may_be_trees=False)
    parses, tree_length = _counted(trees, "tree", may_be_trees=True)
    total = paired_length([sentence_length, tree_length])
    if total is None:
        raise Error(
            f"{name_of(path)} has {sentence_length.total} segments, but {name_of(trees)} has"
            f" {tree_length.total} trees; give a blank line for a sentence without one"
        )
    paired = (
        replace(item, tree=parse.tree, tree_where=parse.where, fault=item.fault or parse.fault)
        for item, parse in zip(sentences, parses, strict=False)
    )
    return Inputs(islice(paired, total), True, total)


def with_references(inputs: Inputs, path: StrPath, refs: StrPath, language: str | None) -> Inputs:
    """The inputs with the translations in `refs` to force. All is read at once, to pair it up.

    `language` is the target language, which chooses among a test set's references.
    """
    from jointdec.formats.references import read_references

    items = list(inputs.items)
    segments = [
        item.segment or Segment(_text_of(item), str(number), number)
        for number, item in enumerate(items, 1)
    ]
    references = read_references([refs], segments, path, language).texts
    # There are fewer references than items if the input ends with spare blank lines.
    pairs = zip(items, references, strict=False)
    forced = (replace(item, forced=own or [""]) for item, own in pairs)
    return Inputs(forced, inputs.has_trees, len(references))


def can_reread(path: StrPath) -> bool:
    return path != STDIN and Path(path).is_file()


def _text_of(item: Input) -> str:
    """It is blank only for a blank line."""
    return item.text or item.tree or str(item.fault or "")


def _alone(item: Input) -> Input:
    """A tree that stands for its sentence too."""
    fault = fault_without_sentence(item.tree or "")
    return replace(item, fault=placed(fault, item.where)) if fault else item


def _counted(path: StrPath, form: str, may_be_trees: bool) -> tuple[Iterable[Input], Length]:
    items, _ = _read(path, form, may_be_trees)
    if can_reread(path):
        return _read(path, form, may_be_trees)[0], length_of(map(_text_of, items))
    kept = list(items)
    return kept, length_of(map(_text_of, kept))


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
    """The format of a file, and its lines from the start."""
    lines, ahead = tee(lines)
    first = next((line for line in ahead if isinstance(line, Error) or line.strip(" \t")), "")
    if isinstance(first, Error):
        return "text", lines
    if opens_test_set(first):
        return "sgml", lines
    if not may_be_trees:
        return "text", lines
    if _is_regular(path):
        are_trees = holds_trees(chain([first], ahead), may_read_ahead=True)
        return "tree" if are_trees else "text", lines
    # From a pipe or a terminal, the next line may come only after this one is answered.
    rest = ahead if first.lstrip(" \t").startswith(("(", "<tree")) else ()
    if holds_trees(chain([first], rest), may_read_ahead=False):
        return "tree", lines
    return "text", _warning_of_trees(lines, path)


def _is_regular(path: StrPath) -> bool:
    if path == STDIN:
        return stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode)
    return Path(path).is_file()


def _warning_of_trees(lines: _Lines, path: StrPath) -> _Lines:
    for number, line in enumerate(lines, 1):
        yield line
        if isinstance(line, str) and line.startswith(("(", "<tree")) and looks_like_tree(line):
            cause = "this looks like a tree, but is read as text, as the first line was"
            message = f"{place(path, number)}: {cause}; for trees, give --input-format tree"
            warnings.warn(message, JointdecWarning, stacklevel=2)
            break
    yield from lines


def _test_set(lines: _Lines, path: StrPath) -> Iterator[Input]:
    from jointdec.formats.test_sets import read_test_set

    def whole(line: str | Error) -> str:
        if isinstance(line, Error):
            raise line
        return line

    segments = read_test_set(map(whole, lines), path)
    return (Input(text=each.text, where=place(path, each.line), segment=each) for each in segments)
