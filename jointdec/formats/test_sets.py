"""Sources, translations and references, as plain text or marked up, and how they pair up."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.lines import read_lines, split_words, without_marks
from jointdec.formats.sgml import (
    Passage,
    Role,
    Segment,
    opens_test_set,
    read_passages,
    sgml_lines,
)

__all__ = [
    "Segment",
    "Text",
    "as_texts",
    "numbered_segments",
    "opens_test_set",
    "pair_up",
    "read_references",
    "read_source",
    "read_system_translations",
    "read_test_set",
    "read_translations",
    "refuse_test_set",
    "sgml_lines",
]

Text = StrPath | Sequence[str]  # a file, or the sentences themselves


class _Sentences(os.PathLike[str]):
    """Sentences in memory that stand in for a file. Their path is a name for messages."""

    def __init__(self, name: str, sentences: Iterable[str]) -> None:
        self.name, self.sentences = name, list(sentences)
        if not all(isinstance(sentence, str) for sentence in self.sentences):
            raise Error(f"{name} must be a path or a list of strings")

    def __fspath__(self) -> str:
        return self.name


def as_texts(given: StrPath | Sequence[Text], noun: str) -> list[StrPath]:
    """One path, or several paths and lists of sentences, in the form that the readers take."""
    items = [given] if isinstance(given, str | os.PathLike) else list(given)
    if not items:
        raise Error(f"no {noun} was given")
    for item in items:
        if isinstance(item, str) and " " in item and not os.path.lexists(item):
            raise Error(
                f"there is no file {name_of(item)}; check the path, or in Python, give the"
                f" sentences of each {noun} as a list within the list"
            )
    return [
        item if isinstance(item, str | os.PathLike) else _Sentences(f"{noun} {n}", item)
        for n, item in enumerate(items, 1)
    ]


def numbered_segments(texts: Iterable[str]) -> list[Segment]:
    """Plain lines as segments, which pair up by position alone."""
    return [Segment(" ".join(split_words(text)), str(n), n) for n, text in enumerate(texts, 1)]


def read_test_set(lines: Iterable[str], path: StrPath) -> list[Segment]:
    """The source segments of an SGML or XML test set. `path` is for messages."""
    return _only_version(_with_role(read_passages(lines, path), "source", path), path)


def read_system_translations(lines: Iterable[str], path: StrPath) -> list[Segment]:
    """The segments of an SGML or XML file that holds one system's translations."""
    return _only_version(_with_role(read_passages(lines, path), "translation", path), path)


def refuse_test_set(first_line: str, path: StrPath) -> None:
    """For a reader of plain lines, which would take the tags for words."""
    if opens_test_set(first_line):
        advice = "give plain text here, with one sentence on each line"
        raise Error(f"{name_of(path)} is an SGML or XML test set; {advice}")


def read_source(path: StrPath) -> list[Segment]:
    """The source segments of a file, which is a test set or has one on each line."""
    return _only_version(_read(path, "source"), path)


def read_translations(path: StrPath) -> dict[str, list[Segment]]:
    """Each system's translations in a file, by its name there. Plain text has the name ""."""
    by_system: defaultdict[str, list[Passage]] = defaultdict(list)
    for passage in _read(path, "translation"):
        by_system[passage.author].append(passage)
    return {system: _only_version(passages, path) for system, passages in by_system.items()}


def read_references(
    paths: Sequence[StrPath], segments: Sequence[Segment], segments_path: StrPath
) -> list[list[str]]:
    """For each of `segments`, which came from `segments_path`, its references in all the files."""
    if not paths:
        raise Error("no reference file was given")
    references: list[list[str]] = [[] for _ in segments]
    for path in paths:
        passages = _read(path, "reference")
        distinct, texts = _merge_versions(passages, path)
        if not _have_ids(segments) and _have_ids(distinct):
            _warn_of_two_orders(passages, distinct, path, segments_path)
        paired = pair_up(distinct, path, segments, segments_path)
        for found, segment in zip(references, paired, strict=True):
            found += texts[segment.key]
        if not _have_ids(segments) and _have_ids(distinct):
            segments, segments_path = paired, path  # later files pair with this one by id
    return references


def pair_up(
    segments: Sequence[Segment], path: StrPath, model: Sequence[Segment], model_path: StrPath
) -> list[Segment]:
    """`segments` in the order of `model`: by document and id if both have them."""
    faults = []
    if len(segments) != len(model):
        faults.append(
            f"{name_of(path)} has {_count(segments)}, but {name_of(model_path)} has {_count(model)}"
        )
    by_id = _have_ids(segments) and _have_ids(model)
    if by_id and (
        stray := _first_stray(model, model_path, segments, path)
        or _first_stray(segments, path, model, model_path)
    ):
        faults.append(stray)
    if faults:
        raise Error("; ".join([*faults, "give two files with the same segments"]))
    if not by_id:
        return list(segments)
    by_key = {segment.key: segment for segment in segments}
    return [by_key[segment.key] for segment in model]


def _read(path: StrPath, role: Role) -> list[Passage]:
    if isinstance(path, _Sentences):
        return [Passage(None, "", numbered_segments(map(without_marks, path.sentences)))]
    lines = list(read_lines(path))
    if opens_test_set(next((line for line in lines if line.strip()), "")):
        return _with_role(read_passages(lines, path), role, path)
    return [Passage(None, "", numbered_segments(lines))]


def _with_role(passages: list[Passage], role: Role, path: StrPath) -> list[Passage]:
    if wanted := [passage for passage in passages if passage.role in (role, None)]:
        return wanted
    # A set made for the other direction has its roles swapped, so this may be meant.
    others = {passage.role for passage in passages}
    if len(others) > 1:
        raise Error(f"{name_of(path)} holds no {role}")
    message = f"{name_of(path)} holds no {role}, so its {others.pop()} is taken for one"
    warnings.warn(message, JointdecWarning, stacklevel=2)
    return passages


def _only_version(passages: list[Passage], path: StrPath) -> list[Segment]:
    by_key: dict[tuple[str, str], Segment] = {}
    for segment in chain.from_iterable(passage.segments for passage in passages):
        first = by_key.setdefault(segment.key, segment)
        if first is not segment:
            cause = f"{_describe(segment)} was already given on line {first.line}"
            raise Error(f"{place(path, segment.line)}: {cause}")
    return list(by_key.values())


def _merge_versions(
    passages: list[Passage], path: StrPath
) -> tuple[list[Segment], dict[tuple[str, str], list[str]]]:
    """The distinct segments in order of first mention, and the texts of each.

    A translator may leave out a document, as in WMT's sets, but not a part of one.
    """
    first: dict[tuple[str, str], Segment] = {}
    texts: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for segment in chain.from_iterable(passage.segments for passage in passages):
        first.setdefault(segment.key, segment)
        texts[segment.key].append(segment.text)
    openers: dict[str, Segment] = {}
    for key, segment in first.items():
        opener = openers.setdefault(key[0], segment)
        if len(texts[key]) != len(texts[opener.key]):
            raise Error(
                f"{place(path, segment.line)}: {_describe(segment)} has {len(texts[key])} "
                f"reference(s), but segment {opener.id!r} has {len(texts[opener.key])}"
            )
    return list(first.values()), texts


def _warn_of_two_orders(
    passages: list[Passage], distinct: list[Segment], path: StrPath, plain_path: StrPath
) -> None:
    positions = {segment.key: position for position, segment in enumerate(distinct)}
    by_author: defaultdict[str, dict[int, None]] = defaultdict(dict)
    for passage in passages:
        by_author[passage.author].update({positions[s.key]: None for s in passage.segments})
    if any(list(order) != sorted(order) for order in by_author.values()):
        warnings.warn(
            f"the references in {name_of(path)} differ in order, and {name_of(plain_path)} has "
            "no ids, so its lines pair with the first; the source test set would settle the order",
            JointdecWarning,
            stacklevel=2,
        )


def _first_stray(
    segments: Sequence[Segment], path: StrPath, others: Sequence[Segment], others_path: StrPath
) -> str | None:
    keys = {segment.key for segment in others}
    for segment in segments:
        if segment.key not in keys:
            where = place(path, segment.line)
            return f"{name_of(others_path)} lacks {_describe(segment)} ({where})"
    return None


def _have_ids(segments: Sequence[Segment]) -> bool:
    return bool(segments) and segments[0].document is not None


def _describe(segment: Segment) -> str:
    return f"segment {segment.id!r} of document {segment.key[0]!r}"


def _count(segments: Sequence[Segment]) -> str:
    are_lines = not _have_ids(segments) and (not segments or segments[-1].line == len(segments))
    unit = "line" if are_lines else "segment"
    blank_end = " (the last is blank)" if segments and not segments[-1].text else ""
    return f"{len(segments)} {unit}{'' if len(segments) == 1 else 's'}{blank_end}"
