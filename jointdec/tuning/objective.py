"""What tuning maximises: sacrebleu's BLEU or chrF against a development set's references."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from jointdec import _tuning
from jointdec.base.errors import Error
from jointdec.evaluation.metrics import DEFAULT_TOKENIZER, sacrebleu_metric
from jointdec.tuning.options import METRIC_NAMES

Vector = NDArray[np.float64]

# References of new text differ in length by a few per cent, and too long an output loses far more
# than too short a one. This is the scale of a logistic spread with a deviation of 3%.
_LENGTH_DOUBT = 0.017


class Objective:
    """`references` has the references of each segment. `tokenize` concerns BLEU alone.

    `detokenize` turns a translation as it is pooled into the text that the user will score.
    """

    def __init__(
        self,
        references: Sequence[Sequence[str]],
        metric: str = "bleu",
        *,
        lowercase: bool = False,
        tokenize: str = DEFAULT_TOKENIZER,
        detokenize: Callable[[str], str] | None = None,
    ) -> None:
        if metric not in METRIC_NAMES:
            raise Error(f"unknown metric {metric!r}; choose from {', '.join(METRIC_NAMES)}")
        self.name = METRIC_NAMES[metric]
        self.metric: _tuning.Metric = getattr(_tuning.Metric, metric)
        self._lowercase = lowercase
        self._detokenize = detokenize
        self._tokenize = _tokenizer(tokenize if metric == "bleu" else "none")
        self.references = [[self._normalise(text) for text in texts] for texts in references]

    def prepare(self, translation: str) -> str:
        """The translation as it is compared with `self.references`."""
        return self._normalise(self._detokenize(translation) if self._detokenize else translation)

    def score(self, statistics: Vector) -> float:
        return _tuning.metric_score(self.metric, statistics)

    def smooth_score(self, statistics: Vector) -> float:
        """The score, with the brevity penalty that new text should expect."""
        if self.metric != _tuning.Metric.bleu or statistics[0] <= 0:
            return self.score(statistics)
        shortfall = statistics[1] / statistics[0] - 1
        unpenalised = statistics.copy()
        unpenalised[1] = 0
        penalty = _LENGTH_DOUBT * np.logaddexp(0, shortfall / _LENGTH_DOUBT)
        return self.score(unpenalised) * float(np.exp(-penalty))

    def _normalise(self, text: str) -> str:
        return self._tokenize(text.lower() if self._lowercase else text)


def _tokenizer(name: str) -> Callable[[str], str]:
    """sacrebleu's tokeniser, with single spaces between the tokens."""
    tokenize: Callable[[str], str] = sacrebleu_metric("bleu", False, name)._preprocess_segment
    if name == "none":
        return lambda text: " ".join(text.split())
    if name == "13a":
        # Its rules never look across a space, and words recur far more often than sentences.
        tokenize_word = cache(tokenize)
        return lambda text: " ".join(map(tokenize_word, text.split()))
    return lambda text: " ".join(tokenize(text).split())
