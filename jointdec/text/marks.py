"""The marks with which units record how they were written, so that joining them needs no rules.

The idea is that of OpenNMT's tokeniser. Here a joiner stands on the punctuation, so a word is
spelt the same whatever touches it.
"""

import re
import unicodedata
from collections.abc import Sequence

JOINER = "￭"  # There was no space on this side of the unit.
CONTINUATION = "⁀"  # The unit is a piece of the word that the unit before it began.
LITERAL = "▸"  # The unit is a protected span, such as a URL, whose case must not change.
NO_CAPITAL = "⇣"  # This full stop, question mark or exclamation mark ends no sentence.
SPACE = "<space>"  # It is longer than a character, so it is never mistaken for one.

_INNER_SPACE = "␣"
_ESCAPE = "␛"
# The last is SentencePiece's own mark for the start of a word.
_CODES = dict(zip(f"{JOINER}{CONTINUATION}{LITERAL}{NO_CAPITAL}␣␛\t▁", "■^>!-~=+", strict=True))
_ESCAPED = {" ": _INNER_SPACE, SPACE: _ESCAPE + SPACE} | {c: _ESCAPE + _CODES[c] for c in _CODES}
_UNESCAPED = {code: character for character, code in _CODES.items()}
_NEEDS_ESCAPE = re.compile("|".join(_ESCAPED))
_ESCAPE_SEQUENCE = re.compile(f"{_ESCAPE}(.)")


def escape(text: str) -> str:
    """The text without a space, a tab or a character that could be taken for a mark."""
    return text if text.isalnum() else _NEEDS_ESCAPE.sub(lambda found: _ESCAPED[found[0]], text)


def continues(before: str, unit: str) -> bool:
    """Whether a unit goes on with a word. The search may put a word's end after anything."""
    if not unit.startswith(CONTINUATION) or LITERAL in before or before == SPACE:
        return False
    letter = before.lstrip(JOINER)[:1]
    is_sign = letter not in f"{CONTINUATION}'’" and unicodedata.category(letter)[0] in "PSZ"
    return not is_sign


def detached(units: Sequence[str]) -> list[str]:
    """The units, with each end of a word that follows no word as a word of its own."""
    return [
        unit if continues(before, unit) else unit.removeprefix(CONTINUATION)
        for before, unit in zip([SPACE, *units], units, strict=False)
    ]


def unmark(marked: str) -> str:
    """The text that units stand for, given as one string with a space between each two."""
    text = marked.replace(f" {CONTINUATION}", "").replace(f" {JOINER}", JOINER)
    text = text.replace(f"{JOINER} ", "").replace(JOINER, "").replace(CONTINUATION, "")
    text = text.replace(LITERAL, "").replace(NO_CAPITAL, "").replace(_INNER_SPACE, " ")
    if _ESCAPE in text:
        return _ESCAPE_SEQUENCE.sub(lambda found: _UNESCAPED.get(found[1], found[1]), text)
    return text


def spelling_of(marked: str) -> str:
    """The text of one word's units. A space inside it becomes a no-break one, so it stays one."""
    return marked if marked.isalnum() else re.sub("[ \t]", "\xa0", unmark(marked))


def readable(text: str) -> str:
    """For a rule or a tree that people will read: pieces join up, and words stay apart."""
    return unmark(text.replace(JOINER, ""))
