"""Metrics as statistics for each segment, and a score of their sum."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import TYPE_CHECKING, Any, Protocol

from jointdec.base.errors import Error
from jointdec.evaluation.languages import lacks_spaces

if TYPE_CHECKING:
    from sacrebleu.metrics.base import Metric as SacrebleuMetric

DEFAULT_METRICS = ("bleu", "chrf", "ter", "meteor")
METRICS = (*DEFAULT_METRICS, "accuracy", "cer")
# These are the tokenisers of sacrebleu that download nothing.
TOKENIZERS = ("13a", "none", "intl", "zh", "char", "ja-mecab", "ko-mecab")
DEFAULT_TOKENIZER = "13a"

_LABELS = {"bleu": "BLEU", "chrf": "chrF2", "accuracy": "accuracy", "cer": "CER"}


class Metric(Protocol):
    label: str
    signature: str

    def statistics(self, segment: int, translation: str) -> Sequence[float]: ...
    def score(self, total: Sequence[float]) -> float: ...
    def details(self, total: Sequence[float]) -> str: ...


def make_metric(
    name: str, references: Sequence[Sequence[str]], *, lowercase: bool, tokenize: str, stemmer: str
) -> Metric:
    """A metric against `references`, which has a list of them for each segment."""
    if name not in METRICS:
        raise Error(f"unknown metric {name!r}; choose from {', '.join(METRICS)}")
    if name == "meteor":
        return _Meteor(references, tokenize, stemmer)
    if name in ("accuracy", "cer"):
        return _Spelling(name, references, lowercase)
    if name == "ter":
        return _Ter(references)
    return _Sacrebleu(sacrebleu_metric(name, lowercase, tokenize), _LABELS[name], references)


def sacrebleu_metric(name: str, lowercase: bool, tokenize: str) -> "SacrebleuMetric":
    """sacrebleu's `bleu` or `chrf`, with its own defaults for all else."""
    from sacrebleu import BLEU, CHRF

    if tokenize not in TOKENIZERS:
        raise Error(f"unknown tokenizer {tokenize!r}; choose from {', '.join(TOKENIZERS)}")
    if name == "chrf":
        return CHRF(lowercase=lowercase)
    try:
        # Tokenised text is the usual input here, so `force` silences the warning about it.
        return BLEU(lowercase=lowercase, tokenize=tokenize, force=True)
    except RuntimeError:
        extra = f"sacrebleu[{tokenize[:2]}]"
        raise Error(f"the tokenizer {tokenize} needs: pip install '{extra}'") from None


class _Sacrebleu:
    """sacrebleu gives statistics only through private methods; tests compare the public ones."""

    def __init__(
        self, metric: "SacrebleuMetric", label: str, references: Sequence[Sequence[str]]
    ) -> None:
        self._metric: Any = metric
        self._references = references
        self._metric.num_refs = _reference_count(references) or -1
        self.signature = str(self._metric.get_signature())
        self.label = label

    def statistics(self, segment: int, translation: str) -> Sequence[float]:
        streams = [[text] for text in self._references[segment]]
        return list(self._metric._extract_corpus_statistics([translation], streams)[0])

    def score(self, total: Sequence[float]) -> float:
        return float(self._metric._compute_score_from_stats(list(total)).score)

    def details(self, total: Sequence[float]) -> str:
        return str(self._metric._compute_score_from_stats(list(total))._verbose)


class _Ter(_Sacrebleu):
    """The search for shifts is slow, so it skips references that cannot be the nearest."""

    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        from sacrebleu import TER

        # Without this, a sentence of Chinese or Japanese would be a single word.
        by_character = lacks_spaces(references)
        super().__init__(
            TER(normalized=by_character, asian_support=by_character), "TER", references
        )

    def statistics(self, segment: int, translation: str) -> Sequence[float]:
        def bag(text: str) -> Counter[str]:
            return Counter(self._metric._preprocess_segment(text).split())

        words, bags = bag(translation), {text: bag(text) for text in self._references[segment]}
        # A word that only one side has costs an edit whatever is shifted, which is a lower bound.
        bounds = {t: max((words - b).total(), (b - words).total()) for t, b in bags.items()}
        edits = math.inf
        for text in sorted(bounds, key=bounds.__getitem__):
            if bounds[text] < edits:
                [[found, _]] = self._metric._extract_corpus_statistics([translation], [[text]])
                edits = min(edits, found)
        return [edits, fmean(bags[text].total() for text in self._references[segment])]


class _Meteor:
    """The mean of nltk's sentence scores, from exact and stem matches.

    WordNet is left out even where it is installed, so that every machine gives the same score.
    """

    label = "METEOR (nltk)"

    def __init__(self, references: Sequence[Sequence[str]], tokenize: str, stemmer: str) -> None:
        import nltk

        if stemmer not in (stemmers := (*nltk.SnowballStemmer.languages, "none")):
            raise Error(f"unknown stemmer {stemmer!r}; choose from {', '.join(stemmers)}")
        self.stem = str if stemmer == "none" else cache(nltk.SnowballStemmer(stemmer).stem)
        self._bleu = sacrebleu_metric("bleu", True, tokenize)
        self._references = references
        self.signature = (
            f"nrefs:{_reference_count(references) or 'var'}|case:lc|tok:{tokenize}"
            f"|stem:{stemmer}|synonyms:no|nltk:{nltk.__version__}"
        )

    def synsets(self, word: str) -> list[object]:
        """This method and `stem` let the object stand in for nltk's WordNet and stemmer."""
        return []

    def statistics(self, segment: int, translation: str) -> Sequence[float]:
        from nltk.translate.meteor_score import meteor_score

        texts = (translation, *self._references[segment])
        words, *references = (self._bleu._preprocess_segment(text).split() for text in texts)
        return [meteor_score(references, words, stemmer=self, wordnet=self), 1]

    def score(self, total: Sequence[float]) -> float:
        return 100 * total[0] / total[1]

    def details(self, total: Sequence[float]) -> str:
        return "not Meteor 1.5: no synonyms or paraphrases"


class _Spelling:
    """The share of exact lines, or the character error rate. Tuning uses the same C++ code."""

    def __init__(self, name: str, references: Sequence[Sequence[str]], lowercase: bool) -> None:
        from jointdec import _tuning

        self._core, self._name, self._references = _tuning, name, references
        self._metric: _tuning.Metric = getattr(_tuning.Metric, name)
        self._cased = str.lower if lowercase else str
        self.label = _LABELS[name]
        case = "lc" if lowercase else "mixed"
        self.signature = f"nrefs:{_reference_count(references) or 'var'}|case:{case}|space:yes"

    def statistics(self, segment: int, translation: str) -> Sequence[float]:
        references = list(map(self._cased, self._references[segment]))
        return self._core.segment_statistics(self._metric, references, self._cased(translation))

    def score(self, total: Sequence[float]) -> float:
        return self._core.reported_score(self._metric, total)

    def details(self, total: Sequence[float]) -> str:
        if self._name == "accuracy":
            return f"exact lines: {total[0]:.0f} of {total[1]:.0f}"
        return f"edits: {total[0]:.0f} for {total[1]:.0f} characters; lower is better"


def _reference_count(references: Sequence[Sequence[str]]) -> int | None:
    """How many references each segment has, or None if the number varies."""
    counts = {len(texts) for texts in references}
    return counts.pop() if len(counts) == 1 else None
