"""Finding where sentences end. Which words are abbreviations is learnt from the corpus."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from jointdec._core import MAX_SENTENCE_WORDS
from jointdec.text.casing import Casing
from jointdec.text.tokens import Kind, Token

_is_terminal = regex.compile(r"[\p{Sentence_Terminal}།។]").fullmatch
# A system of characters has no words to tell abbreviations by, and gains only on long lines.
_LEAST_CHARACTERS = 200


def sentence_starts(tokens: Sequence[Token], casing: Casing) -> list[int]:
    """The positions of the tokens that start a sentence, after the first."""
    starts: list[int] = []
    stop = begin = None  # the last terminal since a word, and this sentence's first word
    for at, token in enumerate(tokens):
        if token.kind is Kind.PUNCTUATION:
            if begin is not None and _is_terminal(token.text):
                stop = at
            continue
        if stop is not None and begin is not None:
            cut = _cut_after(tokens, stop, at)
            if cut and _is_end(tokens, begin, stop, at, casing):
                starts.append(cut)
                begin = None
        stop, begin = None, at if begin is None else begin
    return sorted([*starts, *_cuts_in_long_sentences(tokens, starts)])


def _cuts_in_long_sentences(tokens: Sequence[Token], starts: Sequence[int]) -> Iterator[int]:
    """Characters that would pass the search's limit are cut at a space, if possible after a comma.

    Only a side of characters has spaces among its tokens, and its rules never reach far.
    """
    for begin, end in pairwise([0, *starts, len(tokens)]):
        while end - begin > MAX_SENTENCE_WORDS:
            window = range(begin + _LEAST_CHARACTERS, begin + MAX_SENTENCE_WORDS)
            spaces = [at for at in window if tokens[at].is_space]
            if not spaces:
                break
            begin = max(spaces, key=lambda at: (tokens[at - 1].kind is Kind.PUNCTUATION, at))
            yield begin


def _cut_after(tokens: Sequence[Token], stop: int, word: int) -> int | None:
    """Closing marks stay with the sentence that ends, and opening ones go with the next."""
    for at in range(stop + 1, word + 1):
        token, before = tokens[at], tokens[at - 1]
        category = unicodedata.category(token.text[0])
        if token.text in (",", ";", ":"):
            return None
        is_spaced = before.end < token.begin or before.is_space
        opens = token.kind is not Kind.PUNCTUATION or category in ("Ps", "Pi")
        if is_spaced:
            # French sets a closing guillemet off with a space.
            stands_alone = at < word and (token.end < tokens[at + 1].begin)
            if not (category in ("Pe", "Pf") and stands_alone):
                return at
        elif opens and not tokens[stop].text.isascii():
            return at
    return None


def _is_end(tokens: Sequence[Token], begin: int, stop: int, word: int, casing: Casing) -> bool:
    if any(token.is_space for token in tokens[stop:word]):
        return stop - begin >= _LEAST_CHARACTERS
    if tokens[stop].text == "." and casing.is_abbreviation(tokens[stop - 1]):
        return False
    if tokens[word].kind is Kind.WORD and tokens[word].text[0].islower():
        # Only text that is written without capitals starts a sentence in lower case.
        is_bare = word == stop + 1 and stop - begin > 2 and len(tokens[stop - 1].text) > 2
        return is_bare and tokens[begin].text[0].islower()
    return True
