"""Splitting raw text into words."""

import re
import unicodedata
from collections.abc import Callable

from jointdec.text.languages import CHINESE

Tokenizer = Callable[[str], list[str]]

# Controls that are no white space, the soft hyphen, direction marks and a BOM inside the text.
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
_JOINER = "\u2060"  # one of those, so no normalised text has it
_CURLY_APOSTROPHE = re.compile(r"(?<=\w)’(?=\w)")
_SHORT_RUN = re.compile(r"\S{1,2000}")  # jieba's time grows with the square of a run's length


def normalize(raw: str) -> str:
    """One spelling for text that looks the same."""
    return unicodedata.normalize("NFC", _CURLY_APOSTROPHE.sub("'", _INVISIBLE.sub("", raw)))


def visible_places(text: str, begin: int, end: int) -> list[int]:
    """The positions of the characters that reach a token."""
    return [
        at for at in range(begin, end) if not (text[at].isspace() or _INVISIBLE.match(text[at]))
    ]


def make_tokenizer(language: str) -> Tokenizer:
    return _jieba() if language in CHINESE else _moses(language)


def _moses(language: str) -> Tokenizer:
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(language)
    # Moses cuts words at combining marks and joiners, and in most languages at an inner
    # apostrophe. No detokeniser could mend those.
    inside_words = rf"{moses.IsAlnum}\u0300-\u036f\u200c\u200d{_JOINER}"
    moses.PAD_NOT_ISALNUM = re.compile(rf"([^{inside_words}\s.'`,\-])"), r" \1 "
    moses.NON_SPECIFIC_APOSTROPHE = re.compile(r"(?<!\w)'|'(?!\w)"), " ' "
    # Its own versions build a set of all letters at each full stop.
    moses.islower = str.islower
    moses.isanyalpha = lambda text: any(map(str.isalpha, text))

    def tokenize(raw: str) -> list[str]:
        # Moses hides runs of dots as this word, and would turn the word itself into a dot.
        text = normalize(raw).replace("DOTMULTI", f"DOT{_JOINER}MULTI")
        return [word.replace(_JOINER, "") for word in moses.tokenize(text, escape=False)]

    return tokenize


def _jieba() -> Tokenizer:
    from jointdec.text.words import chinese_segmenter

    cut = chinese_segmenter()
    return lambda raw: [word for run in _SHORT_RUN.findall(normalize(raw)) for word in cut(run)]
