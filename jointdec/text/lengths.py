"""How long a sentence may be if rules are to be learnt from it."""

from collections.abc import Sequence

from jointdec.text.character_side import CharacterSide
from jointdec.text.sides import Side

MAX_WORDS = 400  # Alignment takes time in the square of the length.
_MAX_SUBWORDS, _MAX_CHARACTERS = 600, 1000


def is_too_long(units: Sequence[str], side: Side) -> bool:
    if isinstance(side, CharacterSide):
        return len(units) > _MAX_CHARACTERS
    return len(units) > MAX_WORDS and (
        len(units) > _MAX_SUBWORDS or len(side.word_spans(units)) > MAX_WORDS
    )


def length_limit(side: Side) -> str:
    return (
        f"{_MAX_CHARACTERS} characters" if isinstance(side, CharacterSide) else f"{MAX_WORDS} words"
    )
