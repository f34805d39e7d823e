"""A side that is split by Moses's rules for its language, or by jieba."""

from collections.abc import Container, Sequence
from functools import cached_property

from jointdec.formats.lines import split_words
from jointdec.text import refitting
from jointdec.text.languages import CHINESE
from jointdec.text.marks import JOINER, LITERAL, escape, spelling_of, unmark
from jointdec.text.sides import Side
from jointdec.text.tokens import Kind, Span, Token, kind_of, token_at
from jointdec.text.version1.detokenizer import detokenize
from jointdec.text.version1.tokenizers import Tokenizer, make_tokenizer, visible_places
from jointdec.text.version1.truecaser import Truecaser

# The truecaser and the detokeniser take this for a name, and so leave a protected span alone.
_STAND_IN = f"X{LITERAL}"


class MosesSide(Side):
    language: str
    protects = True

    def __init__(self, language: str, truecaser: Truecaser | None = None) -> None:
        self.language, self.truecaser = language, truecaser

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return make_tokenizer(self.language)

    def tokenize(self, raw: str, *, keep_markup: bool = False) -> list[str]:
        words = self.tokenizer(raw)
        return self.truecaser.truecase(words) if self.truecaser else words

    @property
    def unspaced(self) -> bool:
        return self.language in CHINESE

    def split(
        self, text: str, spans: Sequence[Span] = (), cuts: Container[int] = ()
    ) -> list[Token]:
        tokens, done = [], 0
        for begin, end, _ in [*spans, Span(len(text), len(text), "")]:
            places, at = visible_places(text, done, begin), 0
            for word in self.tokenizer(text[done:begin]):
                own = places[at : (at := at + len(word))] or [begin - 1]
                tokens.append(Token(word, own[0], own[-1] + 1, kind_of(word), word))
            if begin < end:
                tokens.append(token_at(text, begin, end, Kind.SPAN))
            done = end
        return tokens

    def normalize(self, tokens: Sequence[Token]) -> str:
        if self.truecaser:
            words = [_STAND_IN if token.kind is Kind.SPAN else token.form for token in tokens]
            for token, form in zip(tokens, self.truecaser.truecase(words), strict=True):
                if token.kind is not Kind.SPAN:
                    token.form = form
        return ""

    def units_of(self, tokens: Sequence[Token]) -> list[list[str]]:
        return [[LITERAL + escape(t.form) if t.kind is Kind.SPAN else t.form] for t in tokens]

    def units_for(self, text: str) -> list[str]:
        # The language model knows the tokens, but they must join up to what was given.
        units = super().units_for(text)
        return units if self.detokenize(units).lower() == text.lower() else self.literal(text)

    def detokenize(self, units: Sequence[str], *, capital: bool | None = None) -> str:
        literals = [unit for unit in units if _is_literal(unit)]
        words = [_STAND_IN if _is_literal(unit) else unit for unit in units] if literals else units
        text = detokenize(self.truecaser.recase(words) if self.truecaser else words, self.language)
        first, *rest = text.split(_STAND_IN) if literals else [text]
        for unit, after in zip(literals, rest, strict=False):
            first = (first.rstrip(" ") if unit[0] == JOINER else first) + unmark(unit)
            first += after.lstrip(" ") if unit[-1] == JOINER else after
        return first

    def spelling(self, units: Sequence[str]) -> str:
        return "".join(spelling_of(unit) if _is_literal(unit) else unit for unit in units)

    def text_of(self, words: Sequence[str]) -> str:
        return refitting.text_of_leaves(words, self.language)

    def fit_tree(self, tree: str, words: Sequence[str]) -> str:
        return refitting.fit_tree(tree, words)

    def positions(self, raw: str, units: Sequence[str]) -> list[list[int]]:
        return refitting.overlaps(split_words(raw), units)


def _is_literal(unit: str) -> bool:
    return len(unit) > 1 and LITERAL in unit[:2]
