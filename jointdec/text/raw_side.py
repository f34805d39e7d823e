"""Raw text in any language, as units that join up to the same text."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict
from itertools import chain, islice
from typing import Any

from jointdec.formats.lines import split_words
from jointdec.text import refitting
from jointdec.text.casing import STOPS, Casing
from jointdec.text.languages import CHINESE
from jointdec.text.marks import CONTINUATION, JOINER, LITERAL, NO_CAPITAL, SPACE, escape, unmark
from jointdec.text.sides import MarkedSide
from jointdec.text.stored import restore
from jointdec.text.subwords import Subwords
from jointdec.text.tokens import Kind, Token
from jointdec.text.words import APOSTROPHES, WordSplitter, chinese_segmenter, is_unspaced

_SAMPLE_LINES = 20_000  # These show how the language is spaced.
_DOTLESS = {"tr", "az"}


class RawSide(MarkedSide):
    def __init__(self, language: str, pieces: int, *, cuts_words: bool) -> None:
        super().__init__(pieces if cuts_words else None)
        self.language, self.learns, self._size = language, True, pieces
        self.splitter, self.casing = WordSplitter(), Casing()

    def learn(self, lines: Iterable[str]) -> None:
        texts = (unicodedata.normalize("NFC", line) for line in lines)
        sample = list(islice(texts, _SAMPLE_LINES))
        self.splitter = WordSplitter.learn(sample)
        cut_run = chinese_segmenter() if self._has_segmenter else None
        self.casing, counts, others = Casing.learn(
            (self.splitter.split(text, cut_run) for text in chain(sample, texts)),
            dotless=self.language in _DOTLESS,
        )
        for word, count in others.items():
            counts[self.casing.usual(word, guess=True) if self.casing.cased else word] += count
        if self.pieces:
            self.subwords = Subwords.learn(counts, self._size)
        elif self.splitter.unspaced and not cut_run:
            runs = {word: count for word, count in counts.items() if is_unspaced(word)}
            self.subwords = Subwords.learn(runs, self._size)

    def record(self, units: Collection[str] | None = None) -> dict[str, Any]:
        casing = self.casing
        if units is not None:
            given = {unit.strip(JOINER) for unit in units}
            casing = casing.for_words(f for f in casing.forms if given.issuperset(self.cut(f)))
        return {"words": asdict(self.splitter), "casing": asdict(casing), **super().record()}

    def restore(self, record: dict[str, Any]) -> None:
        super().restore(record)
        self.splitter = restore(WordSplitter, record["words"])
        self.casing = restore(Casing, record["casing"])

    def split(self, text: str) -> list[Token]:
        """The words of a text in NFC."""
        cut_run: Callable[[str], Iterable[str]]
        cut_run = chinese_segmenter() if self._has_segmenter else self.subwords.cut
        return self.splitter.split(text, cut_run)

    def tokenize(self, raw: str) -> list[str]:
        tokens = self.split(unicodedata.normalize("NFC", raw))
        self.casing.truecase(tokens, guess=bool(self.pieces))
        return list(chain.from_iterable(self.units_of(tokens)))

    def units_of(self, tokens: Sequence[Token]) -> list[list[str]]:
        """For each token its units, which begin with `SPACE` if a space before it needs a unit."""
        units = list(map(self._units, tokens))
        is_opening = True  # No word has come since the last space.
        for at in range(1, len(tokens)):
            left, right = tokens[at - 1], tokens[at]
            is_opening &= left.kind is Kind.PUNCTUATION
            touch = left.end == right.begin
            if self.splitter.unspaced and _needs_no_space(units[at - 1][-1], units[at][0]):
                if not touch:
                    units[at].insert(0, SPACE)
            elif touch and _joiner_goes_left(left, right, is_opening):
                units[at - 1][-1] += JOINER
            elif touch:
                units[at][0] = JOINER + units[at][0]
            is_opening |= not touch
        return units

    def detokenize(self, units: Sequence[str], *, capital: bool | None = None) -> str:
        """The first word gets a capital if most sentences of the corpus do, or with `capital`."""
        if SPACE in units or self.splitter.unspaced:
            units = self._spaced(units)
        capital = self.casing.capitalizes if capital is None else capital
        return unmark(self.casing.recase(" ".join(units), capital=capital))

    def tokenize_leaves(self, leaves: Sequence[str]) -> list[str]:
        return self.tokenize(refitting.text_of_leaves(leaves, self.language or ""))

    def fit_tree(self, tree: str, words: Sequence[str]) -> str:
        return refitting.fit_tree(tree, words)

    def positions(self, raw: str, units: Sequence[str]) -> list[list[int]]:
        letters = ["" if unit == SPACE else unmark(unit) for unit in units]
        return refitting.overlaps(split_words(raw), letters)

    def spelling(self, units: Sequence[str]) -> str:
        return re.sub("[ \t]", "\xa0", unmark("".join(units)))

    @property
    def _has_segmenter(self) -> bool:
        return self.splitter.unspaced and self.language in CHINESE

    def _units(self, token: Token) -> list[str]:
        form = token.form
        if token.kind is Kind.WORD:
            is_piece = self.splitter.unspaced and not self._has_segmenter and is_unspaced(form)
            return [form] if is_piece else self.cut(form)
        if token.kind is Kind.SPAN:
            return [LITERAL + escape(form)]
        if form in STOPS and self.casing.capitalizes and not token.ends_sentence:
            return [form + NO_CAPITAL]
        return [escape(form)]

    def _spaced(self, units: Sequence[str]) -> list[str]:
        """The units with joiners where their script wants no space, and without `SPACE`."""
        spaced: list[str] = []
        for before, unit in zip([SPACE, *units], units, strict=False):
            if unit != SPACE:
                is_tight = self.splitter.unspaced and before != SPACE
                spaced.append(JOINER + unit if is_tight and _needs_no_space(before, unit) else unit)
        return spaced


def _needs_no_space(left: str, right: str) -> bool:
    return bool(is_unspaced(left[-1:]) or is_unspaced(right.removeprefix(CONTINUATION)))


def _joiner_goes_left(left: Token, right: Token, is_opening: bool) -> bool:
    """It goes on whichever of two touching tokens is less of a word."""
    if right.kind is Kind.PUNCTUATION:
        return is_opening
    if left.kind is Kind.WORD:
        return left.text[-1] in APOSTROPHES
    return right.kind is Kind.WORD or left.kind is Kind.PUNCTUATION
