"""Inline codes, such as XLIFF's `<g>` and `<ph>`, and the stand-ins that a system sees for them.

A stand-in looks like a tag, which the handling of raw text keeps and places: `<g1>` and `</g1>`
for a pair of codes, and `<x2/>` for a single one. They are numbered in the order of the source, so
the same sentence gets the same stand-ins from any format.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal, TypeAlias

STAND_IN = re.compile(r"(</?g[0-9]+>|<x[0-9]+/>)")

Role: TypeAlias = Literal["open", "close", "single"]


@dataclass(eq=False)
class Code:
    role: Role
    link: str = ""  # An opening code has the same link as its closing one.
    name: str = ""  # A code of the source has the same name as its counterpart in the target.
    native: str | None = None  # what it stands for in the original document
    markup: str = ""  # as it is written in the file, if the file is to be filled
    keeps_order: bool = False
    breaks_line: bool = False
    is_annotation: bool = False  # It marks a term or a comment, and is not part of the text.


Content: TypeAlias = Sequence[str | Code]


class Coded:
    """A segment's text with stand-ins, and the code behind each of them."""

    def __init__(self, content: Content, source: "Coded | None" = None) -> None:
        """A translation takes its numbers from its `source`, and loses the codes that it lacks."""
        codes = [part for part in content if isinstance(part, Code)]
        self._closing = _pairs_among(codes)
        closed = set(self._closing.values())
        heads = [code for code in codes if code not in closed]
        self._numbers: dict[Code, int] = dict(zip(heads, count(1)))
        if source:
            self._numbers = source._counterparts(heads, self._closing)
        stand_ins: dict[Code, str] = {}
        for code, number in self._numbers.items():
            if code in self._closing:
                stand_ins |= {code: f"<g{number}>", self._closing[code]: f"</g{number}>"}
            else:
                stand_ins[code] = f"<x{number}/>"
        self.codes = {stand_ins[code]: code for code in codes if code in stand_ins}
        self.text = "".join(
            p if isinstance(p, str) else stand_ins.get(p, " " * p.breaks_line) for p in content
        )

    def fits(self, translation: str) -> bool:
        """Whether it has each stand-in once, with the pairs nested, and in an allowed order."""
        found = STAND_IN.findall(translation)
        if sorted(found) != sorted(self.codes):
            return False
        if any(code.keeps_order for code in self.codes.values()):
            return found == list(self.codes)
        # The other half of such a code is in another segment, or it overlaps another pair.
        halves = {
            s: None for s, code in self.codes.items() if s[1] == "x" and code.role != "single"
        }
        unclosed = []
        for stand_in in found:
            if stand_in[1] == "g":
                unclosed.append(stand_in[1:])
            elif stand_in[1] == "/" and (not unclosed or unclosed.pop() != stand_in[2:]):
                return False
        return [stand_in for stand_in in found if stand_in in halves] == list(halves)

    def anchors(self) -> list[tuple[int, int]]:
        """The places in `text` of the single codes that lay it out, and stand for no word.

        They are line breaks, halves of pairs, and codes that touch the text at its start or end.
        """
        found, parts = list(STAND_IN.finditer(self.text)), STAND_IN.split(self.text)
        texts = [at for at, part in enumerate(parts[::2]) if part.strip()] or [0]
        touches_start = not parts[2 * texts[0]][:1].isspace()
        touches_end = not parts[2 * texts[-1]][-1:].isspace()
        return [
            each.span()
            for at, each in enumerate(found)
            if each[0][1] == "x" and (code := self.codes[each[0]])
            if code.role != "single"
            or code.breaks_line
            or (touches_start and at < texts[0])
            or (touches_end and at >= texts[-1])
        ]

    def native(self) -> str | None:
        """The text as the original document has it. None if a code does not say what it hides."""
        if any(code.native is None for code in self.codes.values()):
            return None
        return "".join(p if isinstance(p, str) else p.native or "" for p in self.parts(self.text))

    def parts(self, translation: str) -> Iterator[str | Code]:
        for part in STAND_IN.split(translation):
            yield self.codes.get(part, part)

    def _counterparts(self, heads: Sequence[Code], closing: dict[Code, Code]) -> dict[Code, int]:
        """Our number for each of a translation's codes: by name, native text, or else order."""
        numbers: dict[Code, int] = {}
        free = dict(self._numbers)
        for clue in "name", "native", "role":
            waiting = defaultdict[object, deque[Code]](deque)
            for code in free:
                waiting[getattr(code, clue), code in self._closing, code.is_annotation].append(code)
            for code in heads:
                alike = waiting[getattr(code, clue), code in closing, code.is_annotation]
                if alike and getattr(code, clue) and code not in numbers:
                    numbers[code] = free.pop(alike.popleft())
        return numbers


def has_text(content: Content) -> bool:
    return any(isinstance(part, str) and part.strip() for part in content)


def _pairs_among(codes: Sequence[Code]) -> dict[Code, Code]:
    """The closing code for each opening one whose pair nests with the others."""
    pairs, stack = {}, list[Code]()
    waiting = defaultdict[str, int](int)
    for code in codes:
        if code.role == "open":
            stack.append(code)
            waiting[code.link] += 1
        elif code.role == "close" and waiting[code.link]:
            while (opening := stack.pop()).link != code.link:
                waiting[opening.link] -= 1
            waiting[code.link] -= 1
            pairs[opening] = code
    return pairs
