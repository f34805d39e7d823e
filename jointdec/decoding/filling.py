"""Translating the messages of a catalog, whose layout, codes and placeholders must survive.

A message is first translated line by line. If the result would not be valid in the catalog, only
the text between its codes and placeholders is translated, and those stay where they are.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from jointdec.base.errors import Error
from jointdec.decoding.run import Run
from jointdec.formats.bilingual.records import Filling, Message
from jointdec.formats.inputs import Input
from jointdec.results.translation import Translation
from jointdec.text.sides import Side
from jointdec.text.spans import find_spans

Translate = Callable[[list[Input]], Iterable[tuple[Input, Translation | Error]]]
_Range = tuple[int, int]

_LAYOUT = re.compile(r"\s{2,}|[\t\n\v\f\r]")
_PLACEHOLDERS = ("printf", "numbered", "braces", "variable", "slot", "choice")


class _Cut(NamedTuple):
    """A message's text in parts. Those at odd positions stay as they are."""

    message: Message
    parts: list[str]

    @property
    def lines(self) -> list[str]:
        """Those to translate. Bare ASCII punctuation, as in "%s: %s", is only copied."""
        parts = map(str.strip, self.parts[::2])
        return [part for part in parts if any(map(str.isalnum, part)) or not part.isascii()]

    def joined(self, translations: Mapping[str, str]) -> str:
        parts = list(self.parts)
        for at in range(0, len(parts), 2):
            if translation := translations.get(line := parts[at].strip()):
                parts[at] = parts[at].replace(line, translation, 1)
        return "".join(parts)


def fill(messages: Sequence[Message], run: Run, translate: Translate) -> list[Filling | None]:
    """For each message its stored translation, if that is valid there, or else the models'."""

    def recalled(message: Message) -> Filling | None:
        found = (
            Filling(each.for_message(message.text), each.origin) for each in run.recall(message)
        )
        return next((each for each in found if message.fits(each.text)), None)

    known = list(map(recalled, messages))
    new = [message for message, filling in zip(messages, known, strict=True) if not filling]
    made = iter(translate_messages(new, run.text.source, translate))
    return [filling or next(made) for filling in known]


def translate_messages(
    messages: Sequence[Message], side: Side, translate: Translate
) -> list[Filling | None]:
    """A valid translation for each message, or None if `translate` gave a fault for a part of it.

    `side` is the system's source side.
    """
    translations: dict[str, str] = {}
    faulty: set[str] = set()

    def translate_lines(cuts: Iterable[_Cut]) -> None:
        places: dict[str, str] = {}
        for cut in cuts:
            for line in cut.lines:
                if line not in translations and line not in faulty:
                    places.setdefault(line, cut.message.where)
        for item, result in translate([Input(line, where=at) for line, at in places.items()]):
            if isinstance(result, Error):
                faulty.add(item.text or "")
            else:
                translations[item.text or ""] = result.translation.strip()

    fillings: list[Filling | None] = [None] * len(messages)
    # A system for tokenised text would take a code for a part of the word beside it.
    cuts = {
        at: _cut(message, side, at_placeholders=not side.protects)
        for at, message in enumerate(messages)
    }
    translate_lines(cuts.values())
    damaged = {}
    for at, cut in cuts.items():
        if faulty.isdisjoint(cut.lines):
            if _is_sound(cut.message, text := cut.joined(translations), side):
                fillings[at] = Filling(text)
            else:
                damaged[at] = _cut(cut.message, side, at_placeholders=True)

    translate_lines(damaged.values())
    for at, cut in damaged.items():
        if faulty.isdisjoint(cut.lines):
            # A rule may bring a placeholder of its own. That part then keeps its source text.
            clean = {
                line: translations[line]
                for line in cut.lines
                if not _placeholders(cut.message, translations[line], side)
            }
            text = cut.joined(clean)
            fillings[at] = Filling(text if cut.message.fits(text) else cut.message.text)
    return fillings


def _is_sound(message: Message, translation: str, side: Side) -> bool:
    def found_in(text: str) -> Counter[str]:
        spans = find_spans(text, side.prose)
        return Counter(text[begin:end] for begin, end, kind in spans if kind in _PLACEHOLDERS)

    return message.fits(translation) and found_in(translation) == found_in(message.text)


def _placeholders(message: Message, text: str, side: Side) -> list[_Range]:
    own = [found.span() for found in message.fixed.finditer(text)] if message.fixed else []
    return own + [s[:2] for s in find_spans(text, side.prose) if s.kind in _PLACEHOLDERS]


def _cut(message: Message, side: Side, *, at_placeholders: bool) -> _Cut:
    """At line breaks, tabs, runs of spaces and anchors, which lay a message out."""
    text = message.text
    kept = [*message.anchors, *(found.span() for found in _LAYOUT.finditer(text))]
    if kept or at_placeholders:
        # A span would not be recognised in pieces, and neither would the keywords of ICU.
        kept += [
            (begin, end)
            for begin, end, kind in find_spans(text, side.prose)
            if kind == "choice" or _LAYOUT.search(text, begin, end)
        ]
    if at_placeholders:
        kept += _placeholders(message, text, side)
    parts, done = [], 0
    for begin, end in sorted(kept):
        if end > done:
            parts += [text[done:begin], text[max(begin, done) : end]]
            done = end
    return _Cut(message, [*parts, text[done:]])
