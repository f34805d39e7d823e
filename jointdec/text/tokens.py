"""The words of a line, each with its place in that line."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from jointdec.text.marks import SPACE


class Kind(Enum):
    WORD = auto()
    NUMBER = auto()
    PUNCTUATION = auto()
    SPAN = auto()  # See spans.py.


@dataclass(slots=True)
class Token:
    text: str  # as it is written
    begin: int
    end: int
    kind: Kind
    form: str  # as the models see it, which may differ in case
    ends_sentence: bool = False

    @property
    def is_space(self) -> bool:
        """Among characters a space is a token. A user's own "<space>" is a tag, and no space."""
        return self.text == SPACE and self.kind is Kind.PUNCTUATION


class Span(NamedTuple):
    begin: int
    end: int
    kind: str  # spans.py lists the kinds.


def token_at(text: str, begin: int, end: int, kind: Kind) -> Token:
    return Token(text[begin:end], begin, end, kind, text[begin:end])


def kind_of(word: str) -> Kind:
    """For a word that some other tokeniser has made."""
    return Kind.WORD if word.isalnum() or any(map(str.isalnum, word)) else Kind.PUNCTUATION
