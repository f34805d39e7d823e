"""The neural model in a run: it scores the grammars' best translations, and proposes its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from operator import mul
from typing import TYPE_CHECKING

from rapidfuzz.distance import Levenshtein

from jointdec import _core
from jointdec.errors import Error
from jointdec.formats.lines import split_words
from jointdec.neural.memo import Memo, Words
from jointdec.neural.settings import FEATURES
from jointdec.translation import Translation, from_core

if TYPE_CHECKING:
    from jointdec.run import Run


@dataclass(frozen=True)
class Candidate:
    words: Words
    features: dict[str, float]  # in the order of the run's
    surplus: float = 0.0  # under mtd, what the other derivations add to the best one's score
    derivation: _core.Translation | None = None
    distance: int = 0  # without one, the edits from the nearest translation that has one


@dataclass
class _Ballot:
    index: int
    source: _core.Source
    memo: Memo
    candidates: list[Candidate] = field(default_factory=list)


class Voter:
    """It takes sentences in batches, since for one alone a CPU mostly waits for the weights."""

    batch_size = 32

    def __init__(self, run: "Run", name: str) -> None:
        self._run, self._config = run, run.resources.config.neural[name]
        self._ensemble = run.resources.ensemble(name)
        self.features = [f"{name}.{feature}" for feature in FEATURES]
        names = [*run.names.features, *self.features]
        self._weights = [run.plan.weights.get(name, 0.0) for name in names]

    def translate(
        self,
        sources: Sequence[_core.Source],
        nbest: int,
        derivations: bool,
        stop: _core.Stop | None,
    ) -> list[list[Translation] | Error]:
        ranked = self.rank(sources, [Memo() for _ in sources], stop, derivations=derivations)
        return [
            found if isinstance(found, Error) else [self._entry(c, source) for c in found[:nbest]]
            for source, found in zip(sources, ranked, strict=True)
        ]

    def rank(
        self,
        sources: Sequence[_core.Source],
        memos: Sequence[Memo],
        stop: _core.Stop | None,
        *,
        derivations: bool = False,
    ) -> list[list[Candidate] | Error]:
        """For each sentence, all its candidates, best first, or else its fault."""
        faults: dict[int, Error] = {}
        ballots = []
        for index, (source, memo) in enumerate(zip(sources, memos, strict=True)):
            try:
                self._ensemble.check(source.words)
                ballots.append(_Ballot(index, source, memo))
            except Error as fault:
                faults[index] = fault
        self._propose([ballot for ballot in ballots if not ballot.memo.proposals])
        for ballot in ballots:
            try:
                self._gather(ballot, derivations, stop)
            except Error as fault:
                faults[ballot.index] = fault
        self._judge(ballots)
        results = {ballot.index: self._ranked(ballot) for ballot in ballots} | faults
        return [results[index] for index in range(len(sources))]

    def _propose(self, ballots: Sequence[_Ballot]) -> None:
        sentences = [ballot.source.words for ballot in ballots]
        beams = self._ensemble.translate(sentences, self._config.beam)
        for ballot, beam in zip(ballots, beams, strict=True):
            ballot.memo.proposals = [tuple(hypothesis.words) for hypothesis in beam]

    def _gather(self, ballot: _Ballot, derivations: bool, stop: _core.Stop | None) -> None:
        source, proposals = ballot.source, ballot.memo.proposals
        derived = self._derive(source, proposals, derivations, stop)
        # Only a derivation shows that a glossary's terms were kept.
        others = [] if source.term_count else [words for words in proposals if words not in derived]
        ballot.candidates = [*derived.values(), *(self._borrow(words, derived) for words in others)]

    def _judge(self, ballots: Sequence[_Ballot]) -> None:
        """Proposals are scored again too: the beam may have cut a word into unusual subwords."""
        unscored = [
            [c.words for c in ballot.candidates if c.words not in ballot.memo.log_probabilities]
            for ballot in ballots
        ]
        sentences = [ballot.source.words for ballot in ballots]
        scores = self._ensemble.log_probabilities(sentences, unscored)
        for ballot, translations, values in zip(ballots, unscored, scores, strict=True):
            ballot.memo.log_probabilities.update(zip(translations, values, strict=True))

    def _ranked(self, ballot: _Ballot) -> list[Candidate]:
        memo = ballot.memo
        for candidate in ballot.candidates:
            words, distance = candidate.words, candidate.distance
            own = memo.log_probabilities[words], words in memo.proposals, distance > 0, distance
            candidate.features.update(zip(self.features, map(float, own), strict=True))
        return sorted(ballot.candidates, key=lambda candidate: -self._score(candidate))

    def _derive(
        self,
        source: _core.Source,
        proposals: Sequence[Words],
        derivations: bool,
        stop: _core.Stop | None,
    ) -> dict[Words, Candidate]:
        """The grammars' best translations, and the proposals that they can reach."""
        decoder, mode = self._run.decoder, self._run.mode
        if not decoder.models:
            return {}
        listed = decoder.translate(source, mode, self._config.candidates, derivations, stop)
        forced = decoder.force(source, proposals, derivations, stop)
        derived = {}
        for found, log_sum in [*((each, each.score) for each in listed), *filter(None, forced)]:
            features = dict(zip(self._run.names.features, found.features, strict=True))
            candidate = Candidate(tuple(split_words(found.text)), features, 0.0, found)
            if mode == _core.Mode.mtd:
                candidate = replace(candidate, surplus=log_sum - self._score(candidate))
            derived[candidate.words] = candidate
        return derived

    def _borrow(self, words: Words, derived: dict[Words, Candidate]) -> Candidate:
        """A proposal without a derivation takes the rule features of the nearest one with one.

        Zeros would favour it, since rules mostly cost, and by an amount that differs from sentence
        to sentence. What its edits cost is left to the weights of `unreachable` and `distance`.
        """
        whole = {"words": float(len(words))}
        if lm := self._run.resources.lm:
            whole["lm"], whole["lm_oov"] = lm.score(words)
        if not derived:
            return Candidate(words, dict.fromkeys(self._run.names.features, 0.0) | whole)
        distances = {other: Levenshtein.distance(words, other) for other in derived}
        least = min(distances.values())
        nearest = max((derived[w] for w, d in distances.items() if d == least), key=self._score)
        return Candidate(words, nearest.features | whole, nearest.surplus, distance=least)

    def _score(self, candidate: Candidate) -> float:
        terms = map(mul, self._weights, candidate.features.values())
        return float(sum(terms)) + candidate.surplus

    def _entry(self, candidate: Candidate, source: _core.Source) -> Translation:
        names, detokenize = self._run.names, self._run.text.detokenize
        score, features, words = self._score(candidate), candidate.features, list(candidate.words)
        if candidate.derivation:
            derived = from_core(candidate.derivation, names, detokenize, source.words)
            return replace(derived, score=score, features=features)
        no_rules = [0] * len(names.models)
        bare = Translation(detokenize(words), score, features, source=source.words, words=words)
        return replace(bare, _names=names, _table_rules=no_rules)
