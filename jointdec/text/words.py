"""Splitting raw text into words, in any language. What differs between them is learnt."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import regex

from jointdec.text.spans import UNSPACED, WIDE_PUNCTUATION
from jointdec.text.tokens import Kind, Span, Token, token_at

APOSTROPHES = "'’"

_LETTER = r"\p{L}\p{M}\p{Nd}\u200c\u200d\xad"
# A space groups digits only in threes, as in "12 500".
NUMBER = (
    r"(?<!\d[.,])[1-9][0-9]{0,2}(?:[ \xa0\u202f\u2009][0-9]{3}){1,6}(?:[.,][0-9]+)?(?![.,]?\d)"
    r"|\d++(?:[.,:/'’٫٬]\d++)*+"
)
_UNSPACED_LETTER = regex.compile(rf"[[{UNSPACED}]&&[\p{{L}}\p{{M}}]]", regex.V1)
_SPACE_IN_UNSPACED = regex.compile(rf"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")
_SIGN_BETWEEN_LETTERS = regex.compile(r"(?<=[\p{L}\p{M}])[\p{P}\p{S}](?=\p{L})")
_AROUND_APOSTROPHE = regex.compile(rf"\b([\p{{L}}\p{{M}}]++)[{APOSTROPHES}]([\p{{L}}\p{{M}}]+)")
_KINDS = {"word": Kind.WORD, "run": Kind.WORD, "number": Kind.NUMBER, "sign": Kind.PUNCTUATION}
_LONGEST_RUN = 2000  # jieba's time grows with the square of a run's length.

is_unspaced = regex.compile(f"[{UNSPACED}{WIDE_PUNCTUATION}]").match


@dataclass(frozen=True)
class WordSplitter:
    unspaced: bool = False  # The language puts no spaces between its words.
    letters: str = ""  # These signs are letters inside a word, as + is in Wixarika.
    # An apostrophe between letters goes with the word "before" it (l' eau), with the one "after"
    # it (dog 's), or is a letter "inside" one word (t'anta).
    apostrophe: str = "inside"
    usual_apostrophe: str = APOSTROPHES[0]

    @classmethod
    def learn(cls, lines: Sequence[str]) -> Self:
        text = "\n".join(lines)
        unspaced = len(_UNSPACED_LETTER.findall(text))
        # Text that its owner has segmented has a space after every few characters.
        is_segmented = len(_SPACE_IN_UNSPACED.findall(text)) > 0.15 * unspaced
        inner = Counter(_SIGN_BETWEEN_LETTERS.findall(text))
        least = max(0.01 * len(text.split()), 5)
        letters = [
            sign
            for sign, count in inner.items()
            if count >= max(least, 0.6 * text.count(sign))
            and sign not in f"{APOSTROPHES}-_/.,&—"
            and not is_unspaced(sign)
        ]
        # Elided words are a closed class, so their side of the apostrophe has far fewer forms.
        pairs = _AROUND_APOSTROPHE.findall(text.lower())
        before, after = (len({pair[side] for pair in pairs}) for side in (0, 1))
        return cls(
            unspaced > 0.1 * len(text) and not is_segmented,
            "".join(sorted(letters)),
            "before" if 2 * before < after else "after" if 2 * after < before else "inside",
            max(APOSTROPHES, key=lambda sign: inner[sign]),
        )

    def split(
        self, text: str, spans: Sequence[Span], cut_run: Callable[[str], Iterable[str]] | None
    ) -> list[Token]:
        """Everything but spaces and tabs is in a token. `cut_run` cuts a script without spaces."""
        tokens: list[Token] = []
        done = 0
        for begin, end, _ in [*spans, Span(len(text), len(text), "")]:
            for found in self._pattern.finditer(text, done, begin):
                word, group = found[0], found.lastgroup
                if group == "run" and cut_run:
                    at = found.start()
                    for piece in cut_run(word):
                        tokens.append(Token(piece, at, at := at + len(piece), Kind.WORD, piece))
                else:
                    tokens.append(
                        Token(word, found.start(), found.end(), _KINDS[group or ""], word)
                    )
            if begin < end:
                tokens.append(token_at(text, begin, end, Kind.SPAN))
            done = end
        return tokens

    def plain(self, word: str) -> str:
        """The word with the corpus's own apostrophe, and without soft hyphens."""
        return word if word.isalpha() else word.translate(self._variants) or word

    @cached_property
    def _variants(self) -> dict[int, str]:
        return {ord(sign): self.usual_apostrophe for sign in APOSTROPHES} | {0xAD: ""}

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        letter, run = f"[{_LETTER}]", ""
        if self.unspaced:
            letter = f"[[{_LETTER}]--[{UNSPACED}]]"
            # Tibetan ends each syllable with a dot.
            inside = rf"[[[{UNSPACED}]&&\p{{L}}]\p{{M}}་\u200c\u200d]"
            run = rf"(?P<run>[[{UNSPACED}]&&[\p{{L}}\p{{M}}]]{inside}{{0,{_LONGEST_RUN}}})|"
        inner = r"\-‐·״׳" + regex.escape(self.letters)
        inner += APOSTROPHES if self.apostrophe == "inside" else ""
        word = f"{letter}++(?:[{inner}]{letter}++)*+"
        word += r"(?:-(?=,? ))?"  # as in "Obst- und Gemüsemarkt"
        if self.apostrophe == "before":
            word += rf"(?:[{APOSTROPHES}](?=\p{{L}}))?"
        elif self.apostrophe == "after":
            word = rf"(?:(?<=\p{{L}})[{APOSTROPHES}](?=\p{{L}}))?{word}"
        number = rf"(?P<number>(?:{NUMBER})(?!{letter}|-\p{{L}})|\d++(?:[.,:]\d++)++)"
        sign = r"(?P<sign>\.++|-++|[^ \t]\p{M}*+)"
        return regex.compile(f"{run}{number}|(?P<word>{word})|{sign}", regex.V1)


@cache
def chinese_segmenter() -> Callable[[str], Iterable[str]]:
    with warnings.catch_warnings(action="ignore"):  # It warns about its own old source code.
        import jieba

    segmenter = jieba.Tokenizer()
    # initialize() would print, and trust a cache in the temporary folder that anyone can write.
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    cut: Callable[[str], Iterable[str]] = segmenter.cut
    return cut
