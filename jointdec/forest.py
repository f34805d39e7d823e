"""A sentence's derivations, packed into a hypergraph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar, overload

from jointdec import _core
from jointdec.run import Run
from jointdec.translation import Translation, from_core

Item = TypeVar("Item")


@dataclass(frozen=True)
class Edge:
    id: int
    head: int  # the id of a node
    tails: tuple[int, ...]  # likewise, in source order
    kind: str  # as in a Derivation, or "link", which makes its head a union of other nodes
    model: str | None
    rule: str
    features: dict[str, float]
    score: float


@dataclass(frozen=True)
class Node:
    id: int
    span: tuple[int, int]
    label: str
    group: tuple[str, ...] | None  # the names of its models; None for the goal
    incoming: Sequence[int]  # the ids of its edges


class Forest:
    """Nodes are in bottom-up order, and the last is the goal."""

    def __init__(self, graph: _core.Hypergraph, run: Run) -> None:
        self._graph = graph
        self._names = run.names
        self._detokenize = run.text.detokenize
        self._groups = [tuple(run.names.models[m] for m in group) for group in run.decoder.groups]

    @property
    def nodes(self) -> Sequence[Node]:
        return _View(self._graph.node_count, self._node)

    @property
    def edges(self) -> Sequence[Edge]:
        return _View(self._graph.edge_count, self._edge)

    def count_derivations(self) -> int:
        return self._graph.count_derivations()

    def log_inside(self) -> float:
        """ln Σ exp(score) over all derivations."""
        return self._graph.log_inside()

    def best(self) -> Translation:
        """The translation of the best derivation."""
        return from_core(self._graph.best(), self._names, self._detokenize)

    def __repr__(self) -> str:
        return f"<Forest of {len(self.nodes):,} nodes and {len(self.edges):,} edges>"

    def _node(self, id: int) -> Node:
        span, label, group, first_edge, end_edge = self._graph.node(id)
        models = self._groups[group] if group >= 0 else None
        return Node(id, span, label, models, range(first_edge, end_edge))

    def _edge(self, id: int) -> Edge:
        head, tails, kind, model, rule, values, score = self._graph.edge(id)
        features = self._names.sum_features(values)
        return Edge(id, head, tuple(tails), kind, self._names.model(model), rule, features, score)


class _View(Sequence[Item]):
    """Makes items as they are asked for, since a forest can have millions."""

    def __init__(self, size: int, make: Callable[[int], Item]) -> None:
        self._ids, self._make = range(size), make

    def __len__(self) -> int:
        return len(self._ids)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        if isinstance(index, slice):
            return [self._make(id) for id in self._ids[index]]
        return self._make(self._ids[index])
