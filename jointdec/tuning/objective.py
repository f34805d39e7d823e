"""What tuning maximises: a metric of translations against a development set's references."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jointdec import _tuning
from jointdec.base.errors import Error
from jointdec.evaluation.languages import choose_tokenizer
from jointdec.evaluation.metrics import sacrebleu_metric
from jointdec.formats.lines import split_words
from jointdec.tuning.options import METRIC_NAMES

Vector = NDArray[np.float64]

_Rewrite = Callable[[str], str]


class Objective:
    """A metric with its references, and the preparation of text for it.

    Args:
        references: The references of each segment. A segment without any does not count.
        metric: A key of `METRIC_NAMES`.
        lowercase: Whether to ignore case.
        tokenize: The name of BLEU's tokeniser. None chooses it as `score` does.
        language: The target language, if it is known.
        detokenize: Turns a translation, as it is pooled, into the text that decoding writes.
        unescape: Turns that text into the one that the user will score.
    """

    def __init__(
        self,
        references: Sequence[Sequence[str]],
        metric: str = "bleu",
        *,
        lowercase: bool = False,
        tokenize: str | None = None,
        language: str | None = None,
        detokenize: _Rewrite = str,
        unescape: _Rewrite = str,
    ) -> None:
        if metric not in METRIC_NAMES:
            raise Error(f"unknown metric {metric!r}; choose from {', '.join(METRIC_NAMES)}")
        self.name = METRIC_NAMES[metric]
        self.metric: _tuning.Metric = getattr(_tuning.Metric, metric.replace("+", "_"))
        self._lowercase = lowercase
        self._detokenize, self._unescape = detokenize, unescape
        self._compared = _compared_form(metric, tokenize or choose_tokenizer(language, references))
        self.references = [[self._normalise(text) for text in texts] for texts in references]

    def prepare(self, translation: str) -> str:
        """The translation as it is compared with `self.references`."""
        return self.prepare_text(self._detokenize(translation))

    def prepare_text(self, text: str) -> str:
        """Likewise, for a translation that is detokenised already."""
        return self._normalise(self._unescape(text))

    def report(self, statistics: Vector) -> float:
        """The metric's usual value, as `jointdec score` gives it."""
        return _tuning.reported_score(self.metric, statistics)

    def score(self, statistics: Vector) -> float:
        """What is maximised. It penalises too long an output in chrF, and rises as CER falls."""
        return _tuning.metric_score(self.metric, statistics)

    def smooth_score(self, statistics: Vector) -> float:
        """`score` with rounded length penalties, which allow for new text being different."""
        return _tuning.smooth_score(self.metric, statistics)

    def _normalise(self, text: str) -> str:
        return self._compared(text.lower() if self._lowercase else text)


def _compared_form(metric: str, tokenize: str) -> _Rewrite:
    """The function that gives text the form which cpp/tuning/metrics.h expects for a metric."""
    if metric in ("accuracy", "cer"):
        return lambda text: " ".join(split_words(text))
    if metric == "chrf":
        return _single_spaced
    tokens = _tokenizer(tokenize)
    return tokens if metric == "bleu" else lambda text: f"{tokens(text)}\n{_single_spaced(text)}"


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def _tokenizer(name: str) -> _Rewrite:
    """A function that gives the tokens of sacrebleu's tokeniser, with single spaces between them.

    sacrebleu's own is too slow for the 100,000 translations of a run. Its rules never look across
    a space, and words recur far more often than sentences, so each word is tokenised only once.
    """
    bleu: Any = sacrebleu_metric("bleu", False, name)
    if name == "none":
        return _single_spaced
    if name == "char":
        return lambda text: " ".join("".join(text.split()))
    if name == "13a":
        tokenize_word = cache(bleu._preprocess_segment)
        return lambda text: " ".join(map(tokenize_word, text.split()))
    if name == "zh":
        return _chinese_tokenizer(bleu.tokenizer)
    return lambda text: _single_spaced(bleu._preprocess_segment(text))


def _chinese_tokenizer(peer: Any) -> _Rewrite:
    # Two spaces on each side, because a rule for punctuation differs at the ends of a line. Each
    # word keeps one space from each neighbour, and so shows whether it stands at an end.
    spaced = cache(
        lambda char: f"  {char}  " if char == " " or peer._is_chinese_char(char) else char
    )
    words, tokenize_word = re.compile(" ?[^ ]+ ?").findall, cache(peer._post_tokenizer)
    return lambda text: _single_spaced(
        " ".join(map(tokenize_word, words("".join(map(spaced, text.strip())))))
    )
