"""The neural model in a run: it scores the grammars' best translations, and proposes its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rapidfuzz.distance import Levenshtein

from jointdec import _core
from jointdec.formats.lines import split_words
from jointdec.neural.memo import Memo, Words
from jointdec.neural.settings import FEATURES
from jointdec.translation import Translation, from_core

if TYPE_CHECKING:
    from jointdec.run import Run


@dataclass(frozen=True)
class Candidate:
    words: Words
    features: dict[str, float]
    surplus: float = 0.0  # under mtd, what the other derivations add to the best one's score
    derivation: _core.Translation | None = None


class Voter:
    def __init__(self, run: "Run", name: str) -> None:
        self._run, self._config = run, run.resources.config.neural[name]
        self._ensemble = run.resources.ensemble(name)
        self.features = [f"{name}.{feature}" for feature in FEATURES]

    def translate(
        self, source: _core.Source, nbest: int, derivations: bool, stop: _core.Stop | None
    ) -> list[Translation]:
        ranked = self.rank(source, Memo(), stop, derivations=derivations)
        return [self._to_translation(candidate, source) for candidate in ranked[:nbest]]

    def rank(
        self,
        source: _core.Source,
        memo: Memo,
        stop: _core.Stop | None,
        *,
        derivations: bool = False,
    ) -> list[Candidate]:
        """All candidates, best first. They do not depend on how many the caller wants."""
        sentence = source.words
        if memo.proposals is None:
            self._ensemble.check(sentence)
            (beam,) = self._ensemble.translate([sentence], self._config.beam)
            memo.proposals = [tuple(hypothesis.words) for hypothesis in beam]
        derived = self._derive(source, memo.proposals, derivations, stop)
        others = [] if source.has_terms else [w for w in memo.proposals if w not in derived]
        # Proposals too: the beam may have spelled a word in other subwords than a grammar's would.
        if new := [words for words in [*derived, *others] if words not in memo.log_probabilities]:
            (values,) = self._ensemble.log_probabilities([sentence], [new])
            memo.log_probabilities.update(zip(new, values, strict=True))

        candidates = []
        reached = [(candidate, 0) for candidate in derived.values()]
        for candidate, distance in reached + [self._borrow(words, derived) for words in others]:
            words = candidate.words
            own = (memo.log_probabilities[words], words in memo.proposals, distance > 0, distance)
            features = candidate.features | dict(zip(self.features, map(float, own), strict=True))
            candidates.append(replace(candidate, features=features))
        return sorted(candidates, key=lambda candidate: -self._score(candidate))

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
            features = dict(zip(decoder.features, found.features, strict=True))
            candidate = Candidate(tuple(split_words(found.text)), features, 0.0, found)
            if mode == _core.Mode.mtd:
                candidate = replace(candidate, surplus=log_sum - self._score(candidate))
            derived[candidate.words] = candidate
        return derived

    def _borrow(self, words: Words, derived: dict[Words, Candidate]) -> tuple[Candidate, int]:
        """A proposal without a derivation takes the rule features of the nearest one with one.

        Zeros would favour it, since rules mostly cost, and by an amount that differs from sentence
        to sentence. What its edits cost is left to the weights of `unreachable` and `distance`.
        """
        whole = {"words": float(len(words))}
        if lm := self._run.resources.lm:
            whole["lm"], whole["lm_oov"] = lm.score(words)
        if not derived:
            return Candidate(words, dict.fromkeys(self._run.decoder.features, 0.0) | whole), 0
        distances = {other: Levenshtein.distance(words, other) for other in derived}
        least = min(distances.values())
        nearest = max((derived[w] for w, d in distances.items() if d == least), key=self._score)
        return Candidate(words, nearest.features | whole, nearest.surplus), least

    def _score(self, candidate: Candidate) -> float:
        weights = self._run.plan.weights
        terms = (weights.get(name, 0.0) * value for name, value in candidate.features.items())
        return sum(terms) + candidate.surplus

    def _to_translation(self, candidate: Candidate, source: _core.Source) -> Translation:
        names, detokenize = self._run.names, self._run.text.detokenize
        score, features, words = self._score(candidate), candidate.features, list(candidate.words)
        if candidate.derivation:
            derived = from_core(candidate.derivation, names, detokenize, source.words)
            return replace(derived, score=score, features=features)
        no_rules = [0] * len(names.models)
        bare = Translation(detokenize(words), score, features, source=source.words, words=words)
        return replace(bare, _names=names, _table_rules=no_rules)
