"""The neural model in a run: it scores the grammars' best translations, and proposes its own."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import mul

from rapidfuzz.distance import Levenshtein

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.decoding.searcher import Searcher
from jointdec.formats.lines import split_words
from jointdec.neural.settings import FEATURES
from jointdec.results.translation import Translation, features_of, from_core
from jointdec.store.features import RERANK
from jointdec.store.resources import Resources
from jointdec.store.weights import CONSENSUS_FEATURES

Words = tuple[str, ...]

_ORDER = 4  # of the longest n-grams in the feature `agreement`, as in BLEU


@dataclass
class Candidate:
    words: Words
    features: dict[str, float]  # the grammars'
    score: float  # theirs too, under the run's mode
    derivation: _core.Translation | None = None
    distance: int = 0  # the edits from the candidate whose features it borrows, if it does
    votes: tuple[float, ...] = ()  # the values of FEATURES


def _nearest(words: Words, others: Sequence[Candidate]) -> tuple[int, Candidate]:
    """The fewest word edits to one of the others, and the best candidate at that distance."""
    distances = ((Levenshtein.distance(words, other.words), other) for other in others)
    return min(distances, key=lambda pair: (pair[0], -pair[1].score))


def _ngrams(words: Words) -> list[Words]:
    """Each comes once, and in a fixed order, so that sums over them are the same in every run."""
    lengths = range(1, _ORDER + 1)
    return list(dict.fromkeys(words[i : i + n] for n in lengths for i in range(len(words) - n + 1)))


def _ngram_posteriors(beam: Mapping[Words, float]) -> dict[Words, float]:
    """The chance that each n-gram is in a translation of the beam, given their log probabilities.

    Neither side's whole translations need be right, so these let the network's phrases count in
    the grammars' candidates, as they do in consensus decoding.
    """
    best = max(beam.values(), default=0.0)
    total = sum(math.exp(value - best) for value in beam.values())
    posteriors: dict[Words, float] = defaultdict(float)
    for words, value in beam.items():
        for ngram in _ngrams(words):
            posteriors[ngram] += math.exp(value - best) / total
    return posteriors


class Voter:
    """It takes sentences in batches, since for one alone a CPU mostly waits for the weights."""

    batch_size = 32

    def __init__(self, searcher: Searcher, resources: Resources, name: str) -> None:
        self._searcher, self._resources = searcher, resources
        self._config = resources.config.neural[name]
        self._ensemble = resources.ensemble(name)
        self.features = [f"{name}.{feature}" for feature in FEATURES]
        self._weights = [searcher.plan.weights.get(feature, 0.0) for feature in self.features]

    def translate(
        self,
        sources: Sequence[_core.Source],
        nbest: int,
        derivations: bool,
        stop: _core.Stop | None,
    ) -> list[list[Translation] | Error]:
        ranked = self.rank(sources, stop, derivations=derivations)
        return [
            found if isinstance(found, Error) else [self._entry(c, source) for c in found[:nbest]]
            for source, found in zip(sources, ranked, strict=True)
        ]

    def rank(
        self, sources: Sequence[_core.Source], stop: _core.Stop | None, *, derivations: bool = False
    ) -> list[list[Candidate] | Error]:
        """For each sentence, all its candidates, best first, or else its fault."""
        results: dict[int, list[Candidate] | Error] = {}
        sentences = {}
        for at, source in enumerate(sources):
            try:
                self._ensemble.check(source.words)
                sentences[at] = source.words
            except Error as fault:
                results[at] = fault

        beams = self._ensemble.translate(list(sentences.values()), self._config.beam)
        proposals, gathered = {}, {}
        for at, beam in zip(sentences, beams, strict=True):
            proposals[at] = {tuple(each.words): each.log_probability for each in beam}
            try:
                gathered[at] = self._gather(sources[at], [*proposals[at]], derivations, stop)
            except Error as fault:
                results[at] = fault

        # Proposals are scored again too: the beam may have cut a word into unusual subwords.
        scores = self._ensemble.log_probabilities(
            [sentences[at] for at in gathered],
            [[candidate.words for candidate in candidates] for candidates in gathered.values()],
        )
        for (at, candidates), values in zip(gathered.items(), scores, strict=True):
            beam_words, posteriors = proposals[at], _ngram_posteriors(proposals[at])
            for candidate, value in zip(candidates, values, strict=True):
                words, distance = candidate.words, candidate.distance
                is_unreachable = distance > 0 and not candidate.derivation
                agreement = sum(posteriors.get(ngram, 0.0) for ngram in _ngrams(words))
                votes = value, len(words), words in beam_words, is_unreachable, distance, agreement
                candidate.votes = tuple(map(float, votes))
            results[at] = sorted(candidates, key=lambda candidate: -self._total(candidate))
        return [results[at] for at in range(len(sources))]

    def _gather(
        self,
        source: _core.Source,
        proposals: Sequence[Words],
        derivations: bool,
        stop: _core.Stop | None,
    ) -> list[Candidate]:
        searcher, mode = self._searcher, self._searcher.plan.setting.mode
        derived: dict[Words, Candidate] = {}
        if searcher.names.models:
            found, _ = searcher.search(source, self._config.candidates, derivations, stop)
            listed = [self._derived(each, each.score) for each in found]
            derived = {candidate.words: candidate for candidate in listed}
            # A listed sum may lack some derivations, so under mtd those are forced too.
            wanted = [words for words in proposals if words not in derived or mode == "mtd"]
            results = searcher.force(source, wanted, derivations, stop) if wanted else []
            for forced in (self._derived(*each) for each in results if each):
                if mode == "mbr":
                    forced = self._with_consensus(forced, listed)
                derived[forced.words] = forced
        # Only a derivation shows that a glossary's terms were kept.
        others = [] if source.term_count else [words for words in proposals if words not in derived]
        reached = list(derived.values())
        return [*reached, *(self._borrow(words, reached) for words in others)]

    def _derived(self, found: _core.Translation, score: float) -> Candidate:
        features = features_of(found, self._searcher.names)
        return Candidate(tuple(split_words(found.text)), features, score, found)

    def _with_consensus(self, forced: Candidate, listed: Sequence[Candidate]) -> Candidate:
        """Forced decoding has no posteriors, so they come from the nearest listed translation."""
        distance, nearest = _nearest(forced.words, listed)
        shared = {name: nearest.features[name] for name in CONSENSUS_FEATURES}
        changed = self._changed(forced, shared | {"mbr_words": float(len(forced.words))})
        return replace(changed, distance=distance)

    def _borrow(self, words: Words, reached: Sequence[Candidate]) -> Candidate:
        """A proposal without a derivation takes the rule features of the nearest one with one.

        Zeros would favour it, since rules mostly cost, and by an amount that differs from sentence
        to sentence. What its edits cost is left to the weights of `unreachable` and `distance`.
        """
        whole = {"words": float(len(words))}
        if lm := self._resources.lm:
            whole["lm"], whole["lm_oov"] = lm.score(words)
        if class_lm := self._resources.class_lm:
            whole["class_lm"], _ = class_lm.score(words)
        blank = Candidate((), dict.fromkeys(self._searcher.names.features, 0.0), 0.0)
        distance, nearest = _nearest(words, reached) if reached else (0, blank)
        repeated = {f"{RERANK}.{name}": value for name, value in whole.items()}
        repeated["mbr_words"] = whole["words"]
        whole |= {name: value for name, value in repeated.items() if name in nearest.features}
        changed = self._changed(nearest, whole)
        return replace(changed, words=words, derivation=None, distance=nearest.distance + distance)

    def _changed(self, candidate: Candidate, values: Mapping[str, float]) -> Candidate:
        weights, old = self._searcher.names.weights, candidate.features
        change = sum(weights.get(k, 0.0) * (new - old.get(k, 0.0)) for k, new in values.items())
        return replace(candidate, features={**old, **values}, score=candidate.score + change)

    def _total(self, candidate: Candidate) -> float:
        return candidate.score + float(sum(map(mul, self._weights, candidate.votes)))

    def _entry(self, candidate: Candidate, source: _core.Source) -> Translation:
        names = self._searcher.names
        score, words = self._total(candidate), list(candidate.words)
        features = candidate.features | dict(zip(self.features, candidate.votes, strict=True))
        if candidate.derivation:
            derived = from_core(candidate.derivation, names, source.words)
            return replace(derived, score=score, features=features)
        return Translation(
            translation=" ".join(words),
            score=score,
            features=features,
            source=source.words,
            words=words,
            units=words,
            _names=names,
            _table_rules=[0] * len(names.models),
        )
