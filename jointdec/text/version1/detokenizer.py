"""Joining words into running text.

sacremoses's detokeniser misplaces curly quotation marks, and is slow for tuning's n-best lists.
"""

import unicodedata
from collections.abc import Sequence

from jointdec.text.languages import CHINESE

# The marks that may close each opening quotation mark.
_CLOSERS = {'"': '"', "'": "'", "“": "”", "‘": "’", "„": '“”"', "‚": "‘’", "«": "»", "»": "«"}
_QUOTES = {*_CLOSERS, "”", "’"}
_TRAILING = ",.;:!?%…،؛؟।"
_SPACED_IN_FRENCH = {*";:!?%«»"}
_OPEN_WITH_RIGHT_GUILLEMET = {"cs", "da", "de", "hr", "hu", "sl"}
_SPACE_BEFORE_PERCENT = {"cs", "de", "fi", "sv"}


def detokenize(words: Sequence[str], language: str) -> str:
    pieces: list[str] = []
    open_quotes: list[str] = []
    joins_next = True
    for index, word in enumerate(words):
        joins_previous = joins_next
        joins_next = False
        before = words[index - 1] if index else ""
        if not word.isalnum() and not (language == "fr" and word in _SPACED_IN_FRENCH):
            after = words[index + 1] if index + 1 < len(words) else ""
            if word in _QUOTES:
                joins_next = _opens_quote(before, word, after, open_quotes, language)
                joins_previous |= not joins_next
            else:
                left, joins_next = _attachment(before, word, after, language)
                joins_previous |= left
        if not (joins_previous or (language in CHINESE and _needs_no_space(before, word))):
            pieces.append(" ")
        pieces.append(word)
    return "".join(pieces)


def _opens_quote(before: str, mark: str, after: str, open_quotes: list[str], language: str) -> bool:
    if open_quotes and mark in _CLOSERS[open_quotes[-1]]:
        open_quotes.pop()
        return False
    # What is left closes a quotation from an earlier line, or ends "dogs'" or "6'".
    if mark not in _CLOSERS or not after or after in {*",.;:!?)"}:
        return False
    if mark == "»" and language not in _OPEN_WITH_RIGHT_GUILLEMET:
        return False
    if mark == "'" and (before.isdigit() or (language == "en" and before.endswith("s"))):
        return False
    open_quotes.append(mark)
    return True


def _attachment(before: str, word: str, after: str, language: str) -> tuple[bool, bool]:
    """Whether a word is joined to the one before it, and to the one after it."""
    follows_digit, precedes_digit = before[-1:].isdigit(), after[:1].isdigit()
    if word in ("/", "@", "_", "—") or (word in (":", "–") and follows_digit and precedes_digit):
        joined = word != "—" or language == "en"
        return joined, joined
    if not word.strip(_TRAILING):
        return word != "%" or language not in _SPACE_BEFORE_PERCENT, False
    if len(word) == 1:
        category = unicodedata.category(word)
        is_prefix = (category == "Sc" or word == "#") and precedes_digit and not follows_digit
        return category == "Pe", category == "Ps" or word in "¿¡" or is_prefix
    # The tokeniser splits "don't" before the apostrophe, and "l'eau" after it.
    return language == "en" and word[0] == "'", language in ("fr", "it") and word[-1] == "'"


def _needs_no_space(before: str, word: str) -> bool:
    return not (before[-1].isascii() and word[0].isascii())
