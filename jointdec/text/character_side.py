"""A side whose units are characters, for spelling and transliteration."""

import re
import unicodedata
from collections.abc import Collection, Container, Sequence
from itertools import groupby, pairwise
from typing import Any

from jointdec.text.marks import JOINER, LITERAL, SPACE, escape, spelling_of, unmark
from jointdec.text.sides import Side
from jointdec.text.tokens import Kind, Span, Token, kind_of, token_at

_CHARACTER = re.compile(r"(?P<space>[ \t]+)|.", re.DOTALL)
_CHARACTER_OR_NUMBER = re.compile(rf"(?P<number>\d+(?:[.,:]\d+)*)|{_CHARACTER.pattern}", re.DOTALL)
# Transliteration schemes use such signs as letters. A system of format 1 has not recorded whether
# its corpus does.
_DOUBTFUL_KINDS = "accelerator code command escape file identifier mention option path variable"


class CharacterSide(Side):
    """Each character is a unit, with its case. So is a span, and in a language a number."""

    protects = True

    def __init__(self, language: str | None, version: int) -> None:
        self.language = language
        self.learns = self.splits_sentences = version > 1
        self.prose = _DOUBTFUL_KINDS.split() if version == 1 else []

    def record(self, units: Collection[str] | None = None) -> dict[str, Any]:
        return {"prose": self.prose}

    def restore(self, record: dict[str, Any]) -> None:
        self.prose = list(map(str, record["prose"]))

    def tokenize(self, raw: str, *, keep_markup: bool = False) -> list[str]:
        return self._tokenize_clean(self.clean(raw, keep_markup=keep_markup))

    def split(
        self, text: str, spans: Sequence[Span] = (), cuts: Container[int] = ()
    ) -> list[Token]:
        pattern = _CHARACTER_OR_NUMBER if self.language else _CHARACTER
        tokens, done = [], 0
        for begin, end, _ in [*spans, Span(len(text), len(text), "")]:
            for found in pattern.finditer(text, done, begin):
                if found.lastgroup != "space":
                    kind = Kind.NUMBER if found.lastgroup else kind_of(found[0])
                    tokens.append(Token(found[0], *found.span(), kind, found[0]))
                elif tokens and found.end() < len(text):
                    tokens.append(Token(SPACE, *found.span(), Kind.PUNCTUATION, SPACE))
            if begin < end:
                tokens.append(token_at(text, begin, end, Kind.SPAN))
            done = end
        return tokens

    def units_of(self, tokens: Sequence[Token]) -> list[list[str]]:
        return [[LITERAL + escape(t.form) if t.kind is Kind.SPAN else t.form] for t in tokens]

    def detokenize(self, units: Sequence[str], *, capital: bool | None = None) -> str:
        text = "".join([unit if len(unit) == 1 else _text_of_long(unit) for unit in units])
        return re.sub("\t+", " ", text.strip("\t"))

    def word_spans(self, units: Sequence[str]) -> list[range]:
        """A run of letters and digits is a word, and so is each other unit, `<space>` included."""
        spans: list[range] = []
        for is_word, run in groupby(range(len(units)), lambda at: _is_letter(units[at])):
            places = list(run)
            starts = places[:1] if is_word else places
            spans += [range(*bounds) for bounds in pairwise([*starts, places[-1] + 1])]
        return spans

    def shown_spans(self, units: Sequence[str]) -> list[range]:
        return super().word_spans(units)

    def spelling(self, units: Sequence[str]) -> str:
        return "".join(unit if len(unit) == 1 else spelling_of(unit) for unit in units)

    def text_of(self, words: Sequence[str]) -> str:
        return "".join(" " if word == SPACE else word for word in words)


def _text_of_long(unit: str) -> str:
    """A tab stands for `<space>`, so that the spaces inside a span can be told from it."""
    return "\t" if unit == SPACE else unmark(unit.replace(JOINER, ""))


def _is_letter(unit: str) -> bool:
    return len(unit) == 1 and unicodedata.category(unit)[0] in "LMN"
