"""The neural model in a run: it scores the grammars' best translations, and proposes its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import mul

from rapidfuzz.distance import Levenshtein

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.decoding.searcher import Searcher
from jointdec.formats.lines import split_words
from jointdec.neural.settings import FEATURES
from jointdec.results.translation import Translation, from_core
from jointdec.store.resources import Resources

Words = tuple[str, ...]


@dataclass
class Candidate:
    words: Words
    features: dict[str, float]  # the grammars'
    score: float  # theirs too, under the run's mode
    derivation: _core.Translation | None = None
    distance: int = 0  # without one, the edits from the nearest candidate that has one
    votes: tuple[float, ...] = ()  # the values of FEATURES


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
            proposals[at] = [tuple(hypothesis.words) for hypothesis in beam]
            try:
                gathered[at] = self._gather(sources[at], proposals[at], derivations, stop)
            except Error as fault:
                results[at] = fault

        # Proposals are scored again too: the beam may have cut a word into unusual subwords.
        scores = self._ensemble.log_probabilities(
            [sentences[at] for at in gathered],
            [[candidate.words for candidate in candidates] for candidates in gathered.values()],
        )
        for (at, candidates), values in zip(gathered.items(), scores, strict=True):
            for candidate, value in zip(candidates, values, strict=True):
                words, distance = candidate.words, candidate.distance
                votes = value, len(words), words in proposals[at], distance > 0, distance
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
        searcher, names = self._searcher, self._searcher.names
        derived = {}
        if names.models:
            listed, _ = searcher.search(source, self._config.candidates, derivations, stop)
            forced = searcher.force(source, proposals, derivations, stop)
            for found, score in [*((each, each.score) for each in listed), *filter(None, forced)]:
                words = tuple(split_words(found.text))
                features = dict(zip(names.features, found.features, strict=True))
                features.update(zip(names.reranked, found.reranked, strict=True))
                derived[words] = Candidate(words, features, score, found)
        # Only a derivation shows that a glossary's terms were kept.
        others = [] if source.term_count else [words for words in proposals if words not in derived]
        reached = list(derived.values())
        return [*reached, *(self._borrow(words, reached) for words in others)]

    def _borrow(self, words: Words, reached: Sequence[Candidate]) -> Candidate:
        """A proposal without a derivation takes the rule features of the nearest one with one.

        Zeros would favour it, since rules mostly cost, and by an amount that differs from sentence
        to sentence. What its edits cost is left to the weights of `unreachable` and `distance`.
        """
        names = self._searcher.names
        whole = {"words": float(len(words))}
        if lm := self._resources.lm:
            whole["lm"], whole["lm_oov"] = lm.score(words)
        if class_lm := self._resources.class_lm:
            whole["class_lm"], _ = class_lm.score(words)
        distance, nearest = min(
            ((Levenshtein.distance(words, other.words), other) for other in reached),
            key=lambda pair: (pair[0], -pair[1].score),
            default=(0, Candidate((), dict.fromkeys(names.features, 0.0), 0.0)),
        )
        change = sum(
            names.weights.get(name, 0.0) * (value - nearest.features[name])
            for name, value in whole.items()
        )
        return Candidate(words, nearest.features | whole, nearest.score + change, None, distance)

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
