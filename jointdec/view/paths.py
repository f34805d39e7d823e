"""The best whole derivation through each hyperedge: what a choice costs, and what it leads to."""

from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jointdec import _core
from jointdec.forest import Forest
from jointdec.forest_parts import Edge, Vector
from jointdec.formats.lines import split_words

# A model counts as reaching a string if its rule does so from this many strings of each tail.
_STRINGS_PER_TAIL = 20


class Yield(NamedTuple):
    words: list[str]
    features: Vector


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
        self._best, self._strings = cache(self._find_best), cache(self._find_strings)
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
        return self._spell(edge, edge.target)

    def whole(self, edge: Edge) -> Yield:
        left, right, features = self._context(edge.head)
        return Yield([*left, *self.words(edge), *right], features + self._features(edge))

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

    def can_spell(self, edge: Edge, words: list[str]) -> bool:
        if any(isinstance(part, str) and part not in words for part in edge.target):
            return False
        ends = {0}
        for part in edge.target:
            options = [[part]] if isinstance(part, str) else self._strings(edge.tails[part])
            ends = {
                at + len(option)
                for at in ends
                for option in options
                if words[at : at + len(option)] == option
            }
            if not ends:
                break
        return len(words) in ends

    def _find_best(self, node: int) -> Yield:
        found = self._kbest.find(node, 0)
        assert found is not None, "every node has a derivation"
        return Yield(split_words(found.text), np.array(found.features))

    def _find_strings(self, node: int) -> list[list[str]]:
        found = (self._kbest.find(node, rank) for rank in range(_STRINGS_PER_TAIL))
        return [split_words(each.text) for each in takewhile(bool, found) if each]

    def _spell(self, edge: Edge, parts: tuple[str | int, ...]) -> list[str]:
        return [
            word
            for part in parts
            for word in ([part] if isinstance(part, str) else self._best(edge.tails[part]).words)
        ]

    def _features(self, edge: Edge) -> Vector:
        own = np.array([edge.features.get(name, 0.0) for name in self.forest.weights])
        return sum((self._best(tail).features for tail in edge.tails), own)

    def _context(self, wanted: int) -> _Context:
        path, node = [], wanted
        while node not in self._contexts:
            path.append((node, edge := self.edge(int(self._edge_above[node]))))
            node = edge.head
        for node, edge in reversed(path):
            left, right, features = self._contexts[edge.head]
            gap = edge.target.index(edge.tails.index(node))
            self._contexts[node] = _Context(
                left + self._spell(edge, edge.target[:gap]),
                self._spell(edge, edge.target[gap + 1 :]) + right,
                features + self._features(edge) - self._best(node).features,
            )
        return self._contexts[wanted]


def _best_of_each(keys: NDArray[np.uint32], scores: Vector) -> NDArray[np.intp]:
    """For each key, of which none from 0 up is missing, where its highest score stands."""
    order = np.lexsort((-scores, keys))
    return order[np.unique(keys[order], return_index=True)[1]]
