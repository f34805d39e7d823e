"""The systems' n-best lists, paired up segment by segment."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from jointdec._combination import MAX_SYSTEMS, MAX_WORDS
from jointdec.base.errors import Error, JointdecWarning, placing
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.lines import check_stdin_once, checked_line
from jointdec.formats.nbest import NbestLists, collect_lists, read_nbest_lists
from jointdec.formats.pairing import pair_up, without_blank_end
from jointdec.formats.sgml import Segment

Output = StrPath | Sequence[str | Sequence[str]]
"""One system's: a file, or for each segment one translation or several, best first."""


class Inputs(NamedTuple):
    names: list[str]  # of the systems
    segments: list[Segment]  # those of the system that gives the order and the ids
    segments_path: StrPath
    lists: list[list[list[str]]]  # by segment, then system


def read_inputs(
    systems: Sequence[Output], nbest: int, input_format: str, tokenize: Callable[[str], list[str]]
) -> Inputs:
    if isinstance(systems, str | os.PathLike) or not 2 <= len(systems) <= MAX_SYSTEMS:
        raise Error(f"combining takes the lists of 2 to {MAX_SYSTEMS} systems")
    check_stdin_once(*(system for system in systems if isinstance(system, str)))
    read = [_read(system, n, nbest, input_format) for n, system in enumerate(systems, 1)]
    marked_up = (item for item in read if item[1].segments and item[1].segments[0].document)
    order_path, order = next(marked_up, read[0])
    segments = list(without_blank_end(order.segments, [lists.segments for _, lists in read]))
    by_system = [
        [
            _within_limit(map(tokenize, lists.translations[segment.key]), place(path, segment.line))
            for segment in pair_up(lists.segments, path, segments, order_path)
        ]
        for path, lists in read
    ]
    by_segment = [list(lists) for lists in zip(*by_system, strict=True)]
    return Inputs([name_of(path) for path, _ in read], segments, order_path, by_segment)


def _read(system: Output, number: int, nbest: int, input_format: str) -> tuple[StrPath, NbestLists]:
    if isinstance(system, str | os.PathLike):
        return system, read_nbest_lists(system, nbest, input_format)
    name = f"system {number}"
    entries = []
    for index, item in enumerate(system):
        with placing(f"{name}, segment {index + 1}"):
            texts = item if isinstance(item, Iterable) and not isinstance(item, str) else [item]
            entries.append((index + 1, index, list(map(checked_line, texts))))
    return name, collect_lists(entries, name, nbest)


def _within_limit(translations: Iterable[list[str]], where: str) -> list[str]:
    kept = []
    for words in translations:
        if len(words) > MAX_WORDS:
            message = f"{where}: a translation past the limit of {MAX_WORDS} words is left out"
            warnings.warn(message, JointdecWarning, stacklevel=2)
        elif words:
            kept.append(" ".join(words))
    return list(dict.fromkeys(kept))
