"""Metrics as statistics for each segment, and a score of their sum."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import TYPE_CHECKING, Any, Protocol

from jointdec.base.errors import Error

if TYPE_CHECKING:
    from sacrebleu.metrics.base import Metric as SacrebleuMetric

METRICS = ("bleu", "chrf", "ter", "meteor")
# Those of sacrebleu's that download nothing.
TOKENIZERS = ("13a", "none", "intl", "zh", "char", "ja-mecab", "ko-mecab")
DEFAULT_TOKENIZER = "13a"
DEFAULT_STEMMER = "porter"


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
    return (_Ter if name == "ter" else _Sacrebleu)(name, references, lowercase, tokenize)


def sacrebleu_metric(name: str, lowercase: bool, tokenize: str) -> "SacrebleuMetric":
    """sacrebleu's `bleu`, `chrf` or `ter`, with its own defaults for all else."""
    from sacrebleu import BLEU, CHRF, TER

    if tokenize not in TOKENIZERS:
        raise Error(f"unknown tokenizer {tokenize!r}; choose from {', '.join(TOKENIZERS)}")
    if name == "chrf":
        return CHRF(lowercase=lowercase)
    if name == "ter":
        return TER()
    try:
        # Tokenised text is the usual input here, so `force` silences the warning about it.
        return BLEU(lowercase=lowercase, tokenize=tokenize, force=True)
    except RuntimeError:
        extra = f"sacrebleu[{tokenize[:2]}]"
        raise Error(f"the tokenizer {tokenize} needs: pip install '{extra}'") from None


class _Sacrebleu:
    """sacrebleu gives statistics only through private methods; tests compare the public ones."""

    def __init__(
        self, name: str, references: Sequence[Sequence[str]], lowercase: bool, tokenize: str
    ) -> None:
        self._metric: Any = sacrebleu_metric(name, lowercase, tokenize)
        self._references = references
        counts = {len(texts) for texts in references}
        self._metric.num_refs = counts.pop() if len(counts) == 1 else -1
        self.signature = str(self._metric.get_signature())
        self.label = {"bleu": "BLEU", "chrf": "chrF2", "ter": "TER"}[name]

    def statistics(self, segment: int, translation: str) -> Sequence[float]:
        streams = [[text] for text in self._references[segment]]
        return list(self._metric._extract_corpus_statistics([translation], streams)[0])

    def score(self, total: Sequence[float]) -> float:
        return float(self._metric._compute_score_from_stats(list(total)).score)

    def details(self, total: Sequence[float]) -> str:
        return str(self._metric._compute_score_from_stats(list(total))._verbose)


class _Ter(_Sacrebleu):
    """Only the nearest reference counts, so those that cannot be it are spared the slow search."""

    def statistics(self, segment: int, translation: str) -> Sequence[float]:
        def bag(text: str) -> Counter[str]:
            return Counter(self._metric._preprocess_segment(text).split())

        words, bags = bag(translation), {text: bag(text) for text in self._references[segment]}
        # No shift mends a word that one side lacks.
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
        counts = {len(texts) for texts in references}
        self.signature = (
            f"nrefs:{counts.pop() if len(counts) == 1 else 'var'}|case:lc|tok:{tokenize}"
            f"|stem:{stemmer}|synonyms:no|nltk:{nltk.__version__}"
        )

    def synsets(self, word: str) -> list[object]:
        """With `stem`, lets this object stand in for nltk's WordNet and stemmer."""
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
