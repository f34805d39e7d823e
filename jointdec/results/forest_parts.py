"""The records that a Forest gives out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar, overload

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vector: TypeAlias = "NDArray[np.float64]"
Item = TypeVar("Item")

GLUE = "glue"  # a feature's name, so never a model's


@dataclass(frozen=True)
class Edge:
    id: int
    head: int  # the id of a node
    tails: tuple[int, ...]  # likewise, in source order
    kind: str  # as in a Derivation, or "link", which makes its head a union of other nodes
    model: str | None
    rule: str
    target: tuple[str | int, ...]  # words, and for each gap an index into `tails`
    features: dict[str, float]
    score: float


@dataclass(frozen=True)
class Node:
    id: int
    span: tuple[int, int]
    label: str
    role: str  # "span", "tree" (a node of the source tree), "union", "glue" or "goal"
    group: tuple[str, ...] | None  # the names of its models; None for the goal
    incoming: Sequence[int]  # the ids of its edges


class Posteriors(NamedTuple):
    """The probability that a derivation has each node and each edge, by id."""

    nodes: Vector
    edges: Vector


@dataclass(frozen=True, eq=False)
class Arrays:
    """A forest as read-only NumPy arrays. Edges are sorted by head."""

    # By node:
    spans: "NDArray[np.uint32]"  # two columns
    groups: "NDArray[np.int32]"  # an index into Forest.groups, or -1
    first_edges: "NDArray[np.uint32]"
    # By edge:
    heads: "NDArray[np.uint32]"
    scores: Vector
    models: "NDArray[np.int32]"  # an index into Forest.models, or -1
    arities: "NDArray[np.uint32]"
    first_tails: "NDArray[np.uint32]"  # an index into `tails`
    # All edges' tails; each edge's stand together:
    tails: "NDArray[np.uint32]"


@dataclass(frozen=True)
class PackedNode:
    id: int
    span: tuple[int, int]
    translation: str  # its words, with spaces between them
    # ln Σ exp(score) over its derivations, by the model of their top rule. In a group of several
    # models, the glue's stand under "glue".
    masses: dict[str, float]
    posterior: float

    @property
    def is_consensus(self) -> bool:
        return len(self.masses.keys() - {GLUE}) > 1


@dataclass(frozen=True)
class PackedEdge:
    head: int
    tails: tuple[int, ...]
    model: str
    rule: str
    posterior: float


@dataclass(frozen=True, repr=False)
class PackedHypergraph:
    """One node for each translation of each span, whichever models reach it."""

    nodes: Sequence[PackedNode]
    edges: Sequence[PackedEdge]

    def consensus_by_width(self) -> dict[int, float]:
        """For each width of span, the share of its nodes that several models reach."""
        nodes, shared = Counter[int](), Counter[int]()
        for node in self.nodes:
            width = node.span[1] - node.span[0]
            nodes[width] += 1
            shared[width] += node.is_consensus
        return {width: shared[width] / nodes[width] for width in sorted(nodes)}

    def __repr__(self) -> str:
        shared = sum(node.is_consensus for node in self.nodes)
        nodes = f"{len(self.nodes):,} nodes ({shared:,} shared)"
        return f"<PackedHypergraph of {nodes} and {len(self.edges):,} edges>"


class View(Sequence[Item]):
    """Makes items as they are asked for, since a forest can have millions."""

    def __init__(self, what: str, size: int, make: Callable[[int], Item]) -> None:
        self._what, self._ids, self._make = what, range(size), make

    def __len__(self) -> int:
        return len(self._ids)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        if isinstance(index, slice):
            return [self._make(id) for id in self._ids[index]]
        if not -len(self) <= int(index) < len(self):
            raise IndexError(f"there are {len(self):,} {self._what}, so none has the id {index}")
        return self._make(self._ids[index])

    def __repr__(self) -> str:
        return f"<{len(self):,} {self._what}>"
