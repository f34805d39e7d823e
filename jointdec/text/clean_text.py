"""A line without its markup, and a record of what was taken out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from jointdec.text.tokens import Span


class Tag(NamedTuple):
    text: str
    at: int  # in the clean text
    space_before: bool
    space_after: bool


@dataclass
class Element:
    """A pair of inline tags, with the pairs between them."""

    opening: Tag
    closing: Tag
    children: list["Element"] = field(default_factory=list)


class Accelerator(NamedTuple):
    """The mark on the key letter of a menu item, as in "_Open" or "E&xit"."""

    mark: str
    letter: str
    at: int  # in the clean text


@dataclass
class CleanText:
    text: str
    spans: Sequence[Span] = ()
    elements: Sequence[Element] = ()
    accelerator: Accelerator | None = None
    # For each character, where it begins and ends in the user's line. It is None if they agree.
    origins: Sequence[tuple[int, int]] | None = None

    def offsets(self, begin: int, end: int) -> tuple[int, int]:
        """Where a part of `text` stands in the user's line."""
        return (self.origins[begin][0], self.origins[end - 1][1]) if self.origins else (begin, end)


# No sentence runs across a span of these kinds, and they stay where they are.
BARRIERS = ("block", "choice", "escape")
