"""The settings of the metrics that depend on the target language. `score` and `tune` share them."""

import re
from collections.abc import Sequence

from jointdec.formats.languages import language_code

# One list of references for each segment.
_References = Sequence[Sequence[str]]

_SAMPLE_SIZE = 2000  # segments
_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_KANA = "\u3041-\u30ff"
# Thai, Lao, Tibetan, Myanmar and Khmer.
_UNSPACED_ALPHABETS = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"
# Text that a segmenter has split into words has a space after fewer characters than this.
_LONGEST_WORDS = {_HAN + _KANA: 4, _UNSPACED_ALPHABETS: 10}

_STEMMERS = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "en": "porter",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nb": "norwegian",
    "nl": "dutch",
    "nn": "norwegian",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}


def choose_tokenizer(language: str | None, references: _References) -> str:
    """The name of the sacrebleu tokeniser that suits these references.

    BLEU counts sequences of four tokens, so with `13a` it is 0 for any text without spaces.
    Japanese is split into characters, because MeCab is not installed on every machine.
    """
    if language and language_code(language) in ("zh", "yue"):
        return "zh"
    texts = _sample(references)
    if lacks_spaces(references):
        text = "".join(texts)
        is_chinese = _count(_HAN, text) > 10 * _count(_KANA + _UNSPACED_ALPHABETS, text)
        return "zh" if is_chinese else "char"
    single_words = sum(len(text.split()) == 1 for text in texts)
    return "char" if single_words > 0.9 * len(texts) else "13a"


def lacks_spaces(references: _References) -> bool:
    """Whether they are in a script that has no spaces between words, and no tool has added any."""
    text = "\n".join(_sample(references))
    for script, longest in _LONGEST_WORDS.items():
        count = _count(script, text)
        # Names and terms in Latin letters can make up much of such text.
        if count > 0.3 * sum(map(str.isalpha, text)):
            return count > longest * len(re.findall(f"[{script}] (?=[{script}])", text))
    return False


def choose_stemmer(language: str | None) -> str:
    """The name of nltk's stemmer for METEOR. Text in an unknown language is taken for English."""
    return _STEMMERS.get(language_code(language or "en"), "none")


def _sample(references: _References) -> list[str]:
    step = len(references) // _SAMPLE_SIZE + 1
    return [text for texts in references[::step] for text in texts if text]


def _count(script: str, text: str) -> int:
    return len(re.findall(f"[{script}]", text))
