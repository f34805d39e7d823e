"""Files whose lines pair up. Blank lines at the end of the longer ones pair with nothing."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")


class Length(NamedTuple):
    total: int
    filled: int  # up to the last line that is not blank


def length_of(lines: Iterable[str]) -> Length:
    total = filled = 0
    for total, line in enumerate(lines, 1):
        if line.strip(" \t"):
            filled = total
    return Length(total, filled)


def paired_length(lengths: Sequence[Length]) -> int | None:
    """How many lines pair up, or None if a file has text past the end of another."""
    shortest = min(length.total for length in lengths)
    return shortest if all(length.filled <= shortest for length in lengths) else None


def without_blank_ends(
    *files: Sequence[Item], text: Callable[[Item], str] = str
) -> list[Sequence[Item]]:
    """The files cut to one length, if only blank items are lost by that; else as they are.

    `text` gives an item's text. The caller reports files that still differ in length.
    """
    length = paired_length([length_of(map(text, file)) for file in files])
    return [file[:length] for file in files]
