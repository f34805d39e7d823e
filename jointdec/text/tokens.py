"""The words of a line, each with its place in that line."""

from dataclasses import dataclass
from enum import Enum, auto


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
