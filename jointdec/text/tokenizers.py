"""Splitting raw text into words."""

import re
import unicodedata
import warnings
from collections.abc import Callable

Tokenizer = Callable[[str], list[str]]

CHINESE = {"zh", "yue"}

# Controls that are no white space, the soft hyphen, direction marks and a BOM inside the text.
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
_JOINER = "\u2060"  # one of those, so no normalised text has it
_CURLY_APOSTROPHE = re.compile(r"(?<=\w)’(?=\w)")
_SHORT_RUN = re.compile(r"\S{1,2000}")  # jieba's time grows with the square of a run's length


def normalize(raw: str) -> str:
    """One spelling for text that looks the same."""
    return unicodedata.normalize("NFC", _CURLY_APOSTROPHE.sub("'", _INVISIBLE.sub("", raw)))


def make_tokenizer(language: str) -> Tokenizer:
    return _jieba() if language in CHINESE else _moses(language)


def has_own_rules(language: str) -> bool:
    from sacremoses import NonbreakingPrefixes

    return language in {*CHINESE, "ko"} or language in NonbreakingPrefixes().available_langs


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
    with warnings.catch_warnings(action="ignore"):  # about its own old source code
        import jieba

    segmenter = jieba.Tokenizer()
    # initialize() would print, and trust a cache in the temporary folder that anyone can write.
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return lambda raw: [
        word for run in _SHORT_RUN.findall(normalize(raw)) for word in segmenter.cut(run)
    ]
