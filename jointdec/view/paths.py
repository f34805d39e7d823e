"""The best whole derivation through each hyperedge: what a choice costs, and what it leads to."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jointdec import _core
from jointdec.formats.lines import split_words
from jointdec.results.forest import Forest
from jointdec.results.forest_parts import Edge, Vector

# Whether an edge can make a given string is judged from this many strings of each tail.
_STRINGS_PER_TAIL = 20


class Yield(NamedTuple):
    words: list[str]
    features: Vector
    score: float


class _Context(NamedTuple):
    """The rest of the best derivation through a node."""

    left: list[str]
    right: list[str]
    features: Vector


class Paths:
    def __init__(self, forest: Forest) -> None:
        self.forest, arrays = forest, forest.arrays
        self.edge = cache(forest.edges.__getitem__)
        self._kbest = _core.KBest(forest._graph, True)
        self._best = cache(lambda node: next(self._ranked(node)))
        self._strings = cache(lambda node: list(self._ranked(node)))
        self._goal, size = len(forest.nodes) - 1, len(forest.edges)
        self._contexts = {self._goal: _Context([], [], np.zeros(len(forest.weights)))}

        by_tails = np.argsort(arrays.first_tails, kind="stable")
        owners = np.repeat(by_tails, arrays.arities[by_tails])  # the edge of each tail
        below = np.bincount(owners, forest.inside(best=True)[arrays.tails], size)
        # By edge, the score of the best whole derivation that has it.
        self.scores: Vector = forest.outside(best=True)[arrays.heads] + arrays.scores + below
        self._edge_below = _best_of_each(arrays.heads, self.scores)
        self._edge_above = owners[_best_of_each(arrays.tails, self.scores[owners])]
        same_span = (arrays.spans[arrays.tails] == arrays.spans[arrays.heads[owners]]).all(axis=1)
        # By edge, whether it stands on another edge of its own span.
        self.is_unary = np.bincount(owners, same_span, size) > 0

    def span(self, node: int) -> tuple[int, int]:
        begin, end = self.forest.arrays.spans[node].tolist()
        return begin, end

    def words(self, edge: Edge) -> list[str]:
        """What the edge makes of its tails' best translations."""
        return _spell(edge.target, [self._best(tail) for tail in edge.tails])

    def whole(self, edge: Edge, tails: Sequence[Yield]) -> Yield:
        """The best whole derivation with the edge over these derivations of its tails."""
        left, right, features = self._context(edge.head)
        loss = sum(
            self._best(node).score - tail.score
            for node, tail in zip(edge.tails, tails, strict=True)
        )
        return Yield(
            [*left, *_spell(edge.target, tails), *right],
            features + self._features(edge, tails),
            float(self.scores[edge.id]) - loss,
        )

    def derivation(self, edge: Edge) -> Iterator[Edge]:
        """The edges of the best whole derivation through one, from the goal down."""
        chosen = {edge.head: edge}
        while edge.head != self._goal:
            edge = self.edge(int(self._edge_above[edge.head]))
            chosen[edge.head] = edge
        agenda = [self._goal]
        while agenda:
            node = agenda.pop()
            yield (edge := chosen.get(node) or self.edge(int(self._edge_below[node])))
            agenda += reversed(edge.tails)

    def tails_spelling(self, edge: Edge, words: list[str]) -> list[Yield] | None:
        """The best derivations of its tails, if any, of which the edge makes these words."""
        if any(isinstance(part, str) and part not in words for part in edge.target):
            return None
        # By the number of words made so far, the best score and its tails.
        ways: dict[int, tuple[float, dict[int, Yield]]] = {0: (0, {})}
        for part in edge.target:
            if isinstance(part, str):
                ways = {at + 1: way for at, way in ways.items() if words[at : at + 1] == [part]}
                continue
            before, ways = ways, {}
            for at, (score, tails) in before.items():
                for tail in self._strings(edge.tails[part]):
                    end, total = at + len(tail.words), score + tail.score
                    if words[at:end] == tail.words and (end not in ways or total > ways[end][0]):
                        ways[end] = total, {**tails, part: tail}
        if len(words) not in ways:
            return None
        return [tail for _, tail in sorted(ways[len(words)][1].items())]

    def _ranked(self, node: int) -> Iterator[Yield]:
        for rank in range(_STRINGS_PER_TAIL):
            if (found := self._kbest.find(node, rank)) is None:
                return
            yield Yield(split_words(found.text), np.array(found.features), found.score)

    def _features(self, edge: Edge, tails: Sequence[Yield]) -> Vector:
        own = np.array([edge.features.get(name, 0.0) for name in self.forest.weights])
        return sum((tail.features for tail in tails), own)

    def _context(self, wanted: int) -> _Context:
        path, node = [], wanted
        while node not in self._contexts:
            path.append((node, edge := self.edge(int(self._edge_above[node]))))
            node = edge.head
        for node, edge in reversed(path):
            left, right, features = self._contexts[edge.head]
            gap = edge.target.index(edge.tails.index(node))
            tails = [self._best(tail) for tail in edge.tails]
            self._contexts[node] = _Context(
                left + _spell(edge.target[:gap], tails),
                _spell(edge.target[gap + 1 :], tails) + right,
                features + self._features(edge, tails) - self._best(node).features,
            )
        return self._contexts[wanted]


def _best_of_each(keys: NDArray[np.uint32], scores: Vector) -> NDArray[np.intp]:
    """For each key, of which none from 0 up is missing, where its highest score stands."""
    order = np.lexsort((-scores, keys))
    return order[np.unique(keys[order], return_index=True)[1]]


def _spell(target: Sequence[str | int], tails: Sequence[Yield]) -> list[str]:
    return [
        word for part in target for word in ([part] if isinstance(part, str) else tails[part].words)
    ]
