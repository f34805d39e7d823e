"""The chart: what the models propose for each span."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from jointdec.results.forest_parts import Edge
from jointdec.view.paths import Paths

Span: TypeAlias = tuple[int, int]

_ALTERNATIVES = 6
_EDGES_PER_CELL = 2000  # the best are read, which bounds the work on a forest of millions


@dataclass(frozen=True)
class Alternative:
    """A translation of a span, with the best whole derivation that has it."""

    words: list[str]
    model: str  # of its top rule
    rule: str
    models: list[str]  # all that reach it
    sentence: list[str]
    score: float
    features: dict[str, float]


@dataclass(frozen=True)
class Cell:
    span: Span
    # By model, the probability that a derivation's lowest rule on this span is the model's.
    posteriors: dict[str, float]
    alternatives: list[Alternative]  # best first


class Chart:
    def __init__(self, paths: Paths, scale: float) -> None:
        self._paths, forest = paths, paths.forest
        arrays = forest.arrays
        ids = np.flatnonzero(arrays.models >= 0)
        begins, ends = arrays.spans[arrays.heads[ids]].T
        order = np.lexsort((-paths.scores[ids], ends, begins))
        keys = np.column_stack([begins, ends])[order]
        spans, starts = np.unique(keys, axis=0, return_index=True)
        posteriors = forest.posteriors(scale=scale).edges * ~paths.is_unary

        self._edges: dict[Span, list[int]] = {}
        self._models: dict[Span, list[str]] = {}
        self.cells: dict[Span, Cell] = {}
        for (begin, end), edges in zip(
            spans.tolist(), np.split(ids[order], starts[1:]), strict=False
        ):
            span, models = (begin, end), arrays.models[edges]
            masses = np.bincount(models, posteriors[edges])
            by_model = {forest.models[index]: float(masses[index]) for index in np.unique(models)}
            self._edges[span], self._models[span] = edges[:_EDGES_PER_CELL].tolist(), [*by_model]
            self.cells[span] = Cell(span, by_model, self._alternatives(span))

    def models_reaching(self, span: Span, words: list[str], known: str) -> list[str]:
        """Those with a rule on the span that makes these words, as `known` has."""
        missing = set(self._models.get(span, ())) - {known}
        found = {known}
        for edge in self._proposals(span) if missing else ():
            if edge.model in missing and self._paths.tails_spelling(edge, words) is not None:
                found.add(edge.model)
                missing.remove(edge.model)
                if not missing:
                    break
        return sorted(found)

    def _proposals(self, span: Span) -> Iterable[Edge]:
        """Best first. A rule that only hands on its gap's words proposes nothing of its own."""
        for edge in map(self._paths.edge, self._edges[span]):
            if not (edge.target == (0,) and self._paths.is_unary[edge.id]):
                yield edge

    def _alternatives(self, span: Span) -> list[Alternative]:
        edges, strings = list[Edge](), list[list[str]]()
        for edge in self._proposals(span):
            edges.append(edge)
            if (words := self._paths.words(edge)) not in strings:
                strings.append(words)
                if len(strings) == _ALTERNATIVES:
                    break
        found = (self._alternative(span, words, edges) for words in strings)
        return sorted(found, key=lambda alternative: -alternative.score)

    def _alternative(self, span: Span, words: list[str], edges: list[Edge]) -> Alternative:
        """An edge before the one that proposed the words may do better, from lesser tails."""
        paths, ways = self._paths, []
        for edge in edges:
            if (tails := paths.tails_spelling(edge, words)) is not None:
                ways.append((edge, paths.whole(edge, tails)))
                if paths.words(edge) == words:
                    break
        edge, whole = max(ways, key=lambda way: way[1].score)
        assert edge.model is not None
        models = self.models_reaching(span, words, edge.model)
        features = dict(zip(paths.forest.weights, whole.features.tolist(), strict=True))
        return Alternative(words, edge.model, edge.rule, models, whole.words, whole.score, features)
