"""A request's text as passages to translate, and the layout between them, which is kept."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

Translate: TypeAlias = Callable[[str], list[str]]  # from a line to its translations, best first

# Without the look-behind, a long run of spaces would be searched again from each of them.
_LINE_BREAK = re.compile(r"((?<![ \t])[ \t]*[\r\n][ \t\r\n]*)")


@dataclass(frozen=True, eq=False)
class Passage:
    line: str

    def translations(self, translate: Translate) -> list[str]:
        return translate(self.line)


Parts: TypeAlias = Sequence[Passage | str]  # A string is kept as it is.


def split_text(text: str) -> Parts:
    """Each line is a passage. Line breaks are kept, with the spaces around them."""
    pieces = _LINE_BREAK.split(text)
    parts: list[Passage | str] = []
    if len(pieces) > 1:
        first = pieces[0].lstrip(" \t")
        parts.append(pieces[0].removesuffix(first))
        pieces[0] = first
    return parts + [Passage(piece) if piece.strip() else piece for piece in pieces]


def passages_of(parts: Parts) -> list[Passage]:
    return [part for part in parts if isinstance(part, Passage)]


def join(parts: Parts, translated: Iterator[list[str]]) -> list[str]:
    """The text's distinct translations. It takes a list from `translated` for each passage."""
    return join_ranks([[part] if isinstance(part, str) else next(translated) for part in parts])


def join_ranks(lists: Sequence[Sequence[str]]) -> list[str]:
    """The n-th text has the n-th entry of each list, or the first if the list is too short."""
    ranks = range(max(map(len, lists), default=1))
    texts = ("".join(each[rank if rank < len(each) else 0] for each in lists) for rank in ranks)
    return list(dict.fromkeys(texts))
