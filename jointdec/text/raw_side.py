"""Raw text in any language, as units that join up to the same text."""

import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain, islice, pairwise
from typing import Any

from jointdec.formats.lines import split_words
from jointdec.text import refitting
from jointdec.text.casing import STOPS, Casing
from jointdec.text.languages import CHINESE
from jointdec.text.marks import (
    CONTINUATION,
    JOINER,
    LITERAL,
    NO_CAPITAL,
    SPACE,
    detached,
    escape,
    unmark,
)
from jointdec.text.sides import SAMPLE_LINES, MarkedSide
from jointdec.text.stored import restore
from jointdec.text.subwords import Subwords
from jointdec.text.tokens import Kind, Span, Token
from jointdec.text.words import APOSTROPHES, WordSplitter, chinese_segmenter, is_unspaced

_MAY_BE_DETACHED = re.compile(f"{LITERAL}| {CONTINUATION}(?<=[\\W_]..)")
_DOTLESS = {"tr", "az"}


class RawSide(MarkedSide):
    protects = splits_sentences = True

    def __init__(self, language: str, pieces: int, *, cuts_words: bool) -> None:
        super().__init__(pieces if cuts_words else None)
        self.language, self.learns, self._size = language, True, pieces
        self.splitter = WordSplitter()

    @property
    def unspaced(self) -> bool:
        return self.splitter.unspaced

    def learn(self, lines: Iterable[str]) -> None:
        cleaned = map(self.clean, lines)
        sample = list(islice(cleaned, SAMPLE_LINES))
        self.splitter = WordSplitter.learn([line.text for line in sample])
        cut_run = chinese_segmenter() if self._has_segmenter else None
        self.casing, counts, others = Casing.learn(
            (
                self._with_plain_forms(self.splitter.split(line.text, line.spans, cut_run))
                for line in chain(sample, cleaned)
            ),
            dotless=self.language in _DOTLESS,
        )
        for word, count in others.items():
            counts[self.casing.usual(word) if self.casing.cased else word] += count
        if self.pieces:
            self.subwords = Subwords.learn(counts, self._size)
        elif self.has_unspaced_pieces:
            runs = {word: count for word, count in counts.items() if is_unspaced(word)}
            self.subwords = Subwords.learn(runs, self._size)

    def record(self, units: Collection[str] | None = None) -> dict[str, Any]:
        casing = self.casing
        if units is not None:
            given = {unit.strip(JOINER) for unit in units}
            casing = casing.for_words(f for f in casing.forms if given.issuperset(self.cut(f)))
        return {
            "words": asdict(self.splitter),
            "casing": asdict(casing),
            "prose": self.prose,
            **super().record(),
        }

    def restore(self, record: dict[str, Any]) -> None:
        super().restore(record)
        self.splitter = restore(WordSplitter, record["words"])
        self.casing = restore(Casing, record["casing"])
        self.prose = list(map(str, record["prose"]))

    def split(
        self, text: str, spans: Sequence[Span] = (), cuts: Container[int] = ()
    ) -> list[Token]:
        cut_run: Callable[[str], Iterable[str]]
        cut_run = chinese_segmenter() if self._has_segmenter else self.subwords.cut
        tokens = self.splitter.split(text, spans, cut_run)
        return [part for t in tokens for part in self._cut_at(t, cuts)] if cuts else tokens

    def normalize(self, tokens: Sequence[Token]) -> str:
        return self.casing.truecase(self._with_plain_forms(tokens))

    def tokenize(self, raw: str, *, keep_markup: bool = False) -> list[str]:
        return self._tokenize_clean(self.clean(raw, keep_markup=keep_markup))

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
        marked = " ".join(units)
        if _MAY_BE_DETACHED.search(marked):
            marked = " ".join(units := detached(units))
        if SPACE in marked or self.unspaced:
            marked = " ".join(self._spaced(units))
        capital = self.casing.capitalizes if capital is None else capital
        return unmark(self.casing.recase(marked, capital=capital))

    def word_spans(self, units: Sequence[str]) -> list[range]:
        return super().word_spans(detached(units))

    def text_of(self, words: Sequence[str]) -> str:
        return refitting.text_of_leaves(words, "zh" if self.unspaced else self.language or "")

    def plain(self, word: str) -> str:
        return self.splitter.plain(word)

    def fit_tree(self, tree: str, words: Sequence[str]) -> str:
        return refitting.fit_tree(tree, words)

    def positions(self, raw: str, units: Sequence[str]) -> list[list[int]]:
        letters = ["" if unit == SPACE else unmark(unit) for unit in units]
        return refitting.overlaps(split_words(raw), letters)

    @property
    def has_unspaced_pieces(self) -> bool:
        return self.unspaced and not self._has_segmenter

    def _with_plain_forms(self, tokens: Sequence[Token]) -> Sequence[Token]:
        for token in tokens:
            if token.kind is Kind.WORD and not token.form.isalpha():
                token.form = self.splitter.plain(token.form)
        return tokens

    def _cut_at(self, token: Token, cuts: Container[int]) -> Iterator[Token]:
        inner = [at for at in range(token.begin + 1, token.end) if at in cuts]
        if not (inner and token.kind is Kind.WORD and is_unspaced(token.text)):
            yield token
            return
        for begin, end in pairwise([token.begin, *inner, token.end]):
            for piece in self.subwords.cut(token.text[begin - token.begin : end - token.begin]):
                yield Token(piece, begin, begin := begin + len(piece), Kind.WORD, piece)

    @property
    def _has_segmenter(self) -> bool:
        return self.splitter.unspaced and self.language in CHINESE

    def _units(self, token: Token) -> list[str]:
        form = token.form
        if token.kind is Kind.WORD:
            is_piece = self.has_unspaced_pieces and is_unspaced(form)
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
    return bool(
        is_unspaced(left.rstrip(JOINER)[-1:]) or is_unspaced(right.lstrip(JOINER + CONTINUATION))
    )


def _joiner_goes_left(left: Token, right: Token, is_opening: bool) -> bool:
    """It goes on whichever of two touching tokens is less of a word."""
    if right.kind is Kind.PUNCTUATION:
        return is_opening
    if left.kind is Kind.WORD:
        return left.text[-1] in APOSTROPHES
    return right.kind is Kind.WORD or left.kind is Kind.PUNCTUATION
