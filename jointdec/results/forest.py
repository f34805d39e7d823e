"""A sentence's derivations, packed into a hypergraph."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from jointdec import _core
from jointdec.base.checks import check_count, check_keywords
from jointdec.base.errors import Error, LimitError, file_error
from jointdec.base.files import replacing
from jointdec.base.paths import StrPath
from jointdec.results.derivation import Names
from jointdec.results.forest_file import MAX_BYTES, decode_forest, encode_forest
from jointdec.results.forest_parts import (
    GLUE,
    Arrays,
    Edge,
    Node,
    PackedEdge,
    PackedHypergraph,
    PackedNode,
    Posteriors,
    Vector,
    View,
)
from jointdec.results.picture_options import MAX_WORDS, PictureKeywords, PictureOptions
from jointdec.results.translation import Translation, from_core
from jointdec.results.wording import Wording

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from jointdec.view.pictures import Picture

_MAX_SCALE = 1e20  # so that no score overflows
_LOWER_LIMIT = "prune the forest first, or give a lower `limit` that is not 0"


class Forest:
    """Nodes are in bottom-up order, and the last is the goal. A forest never changes.

    Probabilities are in proportion to exp(scale × score), where `scale` is 1 unless it is given.
    """

    def __init__(
        self, graph: _core.Hypergraph, wording: Wording, tree_targeted: Sequence[str]
    ) -> None:
        self._graph, self._wording = graph, wording
        models, groups, features, weights = graph.run()
        words, tree = graph.sentence()
        named = dict(zip(features, weights, strict=True))
        self._names = Names(models, features, named, tree_targeted)
        self.source = words
        self.tree = tree  # in brackets, binarised as the models saw it; None without one
        self.models = tuple(models)
        self.groups = tuple(tuple(models[index] for index in group) for group in groups)
        self.weights = dict(named)
        self.has_lm = graph.has_lm

    @property
    def nodes(self) -> Sequence[Node]:
        """All nodes by id, tails before heads."""
        return View("nodes", self._graph.node_count, self._node)

    @property
    def edges(self) -> Sequence[Edge]:
        """All hyperedges by id, sorted by head."""
        return View("edges", self._graph.edge_count, self._edge)

    @cached_property
    def arrays(self) -> Arrays:
        """The nodes and edges as read-only NumPy arrays."""
        arrays = self._graph.arrays()
        for array in arrays.values():
            array.setflags(write=False)
        return Arrays(**arrays)

    def feature_matrix(self) -> "NDArray[np.float32]":
        """A row for each edge, and a column for each feature, in the order of `weights`."""
        if 4 * len(self.edges) * len(self.weights) > _core.MAX_RESULT_BYTES:
            size = f"{len(self.edges):,} edges by {len(self.weights):,} features"
            limit = f"the limit of {_core.MAX_RESULT_BYTES >> 30} GiB"
            raise LimitError(f"a matrix of {size} would pass {limit}", "prune the forest first")
        return self._graph.feature_matrix()

    def count_derivations(self) -> int:
        """The exact number of derivations."""
        return self._graph.count_derivations()

    def log_inside(self, *, scale: float = 1.0) -> float:
        """ln Σ exp(score) over all derivations.

        Args:
            scale: The factor on all scores. 0 makes all derivations equally likely.
        """
        return self._distribution(scale).log_total()

    def inside(self, *, scale: float = 1.0, best: bool = False) -> Vector:
        """ln Σ exp(score) over each node's derivations, by the node's id.

        Args:
            scale: The factor on all scores. 0 makes all derivations equally likely.
            best: Give the highest score in place of the sum.
        """
        if best:
            return _checked(scale) * self._graph.best_paths()[0]
        return self._distribution(scale).inside()

    def outside(self, *, scale: float = 1.0, best: bool = False) -> Vector:
        """ln Σ exp(score) over the ways to complete each node to a whole derivation.

        Args:
            scale: The factor on all scores. 0 makes all derivations equally likely.
            best: Give the highest score in place of the sum.
        """
        if best:
            return _checked(scale) * self._graph.best_paths()[1]
        return self._distribution(scale).outside()

    def posteriors(self, *, scale: float = 1.0) -> Posteriors:
        """The probability that a derivation has each node, and each edge.

        Args:
            scale: The factor on all scores. 0 makes all derivations equally likely.
        """
        return Posteriors(*self._distribution(scale).posteriors())

    def entropy(self, *, scale: float = 1.0) -> float:
        """The entropy of the distribution over derivations, in nats.

        Args:
            scale: The factor on all scores. 0 makes all derivations equally likely.
        """
        return self._distribution(scale).entropy()

    def expected_features(self, *, scale: float = 1.0) -> dict[str, float]:
        """The mean of each feature over the derivations, weighted by their probability.

        Args:
            scale: The factor on all scores. 0 makes all derivations equally likely.
        """
        values = self._distribution(scale).expected_features()
        return dict(zip(self._names.features, values, strict=True))

    def ngram_posteriors(
        self, *, scale: float = 1.0, limit: int = 20
    ) -> dict[tuple[str, ...], float]:
        """For each n-gram of up to four words, the probability that the translation has it.

        Args:
            scale: The factor on all scores. 0 makes all derivations equally likely.
            limit: How many of the ways in which a node's strings begin and end are kept.
                0 keeps all, which is exact.
        """
        check_count("the limit", limit, least=0)
        scale = _checked(scale)
        try:
            return _core.Distribution(self._graph.split_by_ends(limit), scale).ngram_posteriors()
        except LimitError as error:
            raise LimitError(error.cause, _LOWER_LIMIT) from None

    def best(self) -> Translation:
        """The translation of the best derivation."""
        return next(self.derivations())

    def derivations(self, node: Node | int | None = None) -> Iterator[Translation]:
        """Each derivation of a node, best first. They are found as they are asked for.

        Args:
            node: A node or its id. The default is the goal.
        """
        return self._ranked(self._node_id(node), distinct=False)

    def translations(self, node: Node | int | None = None) -> Iterator[Translation]:
        """Each distinct translation of a node with its best derivation, best first.

        Args:
            node: A node or its id. The default is the goal.
        """
        return self._ranked(self._node_id(node), distinct=True)

    def sample(self, count: int = 1, *, seed: int = 0, scale: float = 1.0) -> list[Translation]:
        """Derivations drawn independently, each with its probability.

        Args:
            count: How many to draw.
            seed: The same seed gives the same draws.
            scale: The factor on all scores. 0 makes all derivations equally likely.
        """
        check_count("the number of samples", count, least=0, most=_core.MAX_NBEST)
        check_count("the seed", seed, least=0, most=2**64 - 1)
        return list(map(self._translation, self._distribution(scale).sample(count, seed)))

    def prune(
        self, *, posterior: float = 0.0, edges: int | None = None, scale: float = 1.0
    ) -> "Forest":
        """A smaller forest with only the likeliest edges.

        The best derivation stays too, and so does the best one through each of those edges.

        Args:
            posterior: The least posterior of an edge that is kept.
            edges: The most edges that are kept for their posterior. None is no limit.
            scale: The factor on all scores. 0 makes all derivations equally likely.
        """
        if not (isinstance(posterior, Real) and 0 <= posterior <= 1):
            raise Error(f"a posterior must be a number from 0 to 1, not {posterior!r}")
        edges = len(self.edges) if edges is None else edges
        check_count("the number of edges", edges, least=0)
        return self._part(self._distribution(scale).prune(posterior, edges))

    def force(self, translation: str | Sequence[str]) -> "Forest | None":
        """The forest of the derivations of one translation, or None if there are none.

        Args:
            translation: Text, or a list of the system's tokens.
        """
        graph = self._graph.intersect(self._wording.units_of(translation))
        return None if graph is None else self._part(graph)

    def packed(self, *, limit: int = 10) -> PackedHypergraph:
        """The hypergraph whose nodes are translations of spans.

        Args:
            limit: How many strings each node of this forest keeps, so that masses and posteriors
                are lower bounds. With 0 they are exact, which only small forests allow.
        """
        check_count("the limit", limit, least=0)
        try:
            nodes, edges = self._graph.pack(limit)
        except LimitError as error:
            raise LimitError(error.cause, _LOWER_LIMIT) from None

        def name(model: int) -> str:
            return self._names.model(model) or GLUE

        return PackedHypergraph(
            [
                PackedNode(id, span, text, {name(m): mass for m, mass in masses.items()}, posterior)
                for id, (span, text, masses, posterior) in enumerate(nodes)
            ],
            [
                PackedEdge(head, tuple(tails), name(model), rule, posterior)
                for head, tails, model, rule, posterior in edges
            ],
        )

    def draw(
        self, format: str = PictureOptions.format, **options: Unpack[PictureKeywords]
    ) -> "Picture":
        """The picture that `jointdec forest` writes. Translations rank by their best derivations.

        Args:
            format: "html", "svg", "dot" or "json".
            **options: `show` is what an SVG shows: "forest", "derivation" or "chart". `nbest` is
                the number of translations listed, and `edges` the number of hyperedges drawn
                beside those of the chosen derivation.
        """
        from jointdec.view.pictures import forest_picture

        check_keywords("draw", options, PictureKeywords)
        return forest_picture(self, PictureOptions(format=format, **options))

    def save(self, path: StrPath) -> None:
        """Write the forest to one file, which `load` reads without the system.

        Args:
            path: The file. One that exists is replaced.
        """
        stored = self._encoded()
        with replacing(path) as partial:
            partial.write_bytes(stored)

    @staticmethod
    def load(path: StrPath) -> "Forest":
        """Read a forest that `save` wrote.

        Args:
            path: The file.
        """
        try:
            with Path(path).open("rb") as stream:
                stored = stream.read(MAX_BYTES)
        except OSError as error:
            raise file_error("read", path, error) from None
        return _restore(stored, str(path))

    def __reduce__(self) -> tuple[Callable[[bytes, str], "Forest"], tuple[bytes, str]]:
        return _restore, (self._encoded(), "a pickled forest")

    def __repr__(self) -> str:
        size = f"{len(self.nodes):,} nodes and {len(self.edges):,} edges"
        lm = "with" if self.has_lm else "without"
        return f"<Forest of {size} from {', '.join(self.models)}, {lm} the LM>"

    def _repr_svg_(self) -> str | None:
        return self.draw("svg", nbest=3).text if len(self.source) <= MAX_WORDS else None

    def _encoded(self) -> bytes:
        return encode_forest(self._graph, self._wording, self._names.tree_targeted)

    def _part(self, graph: _core.Hypergraph) -> "Forest":
        return Forest(graph, self._wording, self._names.tree_targeted)

    def _distribution(self, scale: float) -> _core.Distribution:
        return _core.Distribution(self._graph, _checked(scale))

    def _node_id(self, node: Node | int | None) -> int:
        return self.nodes[-1 if node is None else node.id if isinstance(node, Node) else node].id

    def _ranked(self, node: int, *, distinct: bool) -> Iterator[Translation]:
        kbest = _core.KBest(self._graph, distinct)
        for rank in count():
            if (found := kbest.find(node, rank)) is None:
                return
            yield self._translation(found, is_whole=node == len(self.nodes) - 1)

    def _translation(self, found: _core.Translation, is_whole: bool = True) -> Translation:
        return self._wording.finish(from_core(found, self._names, list(self.source)), is_whole)

    def _node(self, id: int) -> Node:
        span, label, role, group, first_edge, end_edge = self._graph.node(id)
        models = self.groups[group] if group >= 0 else None
        return Node(id, span, label, role, models, range(first_edge, end_edge))

    def _edge(self, id: int) -> Edge:
        head, tails, kind, model, rule, target, values, score = self._graph.edge(id)
        name, features = self._names.model(model), self._names.sum_features(values)
        return Edge(id, head, tuple(tails), kind, name, rule, tuple(target), features, score)


def _restore(stored: bytes, name: str) -> Forest:
    return Forest(*decode_forest(stored, name))


def _checked(scale: float) -> float:
    if not (isinstance(scale, Real) and 0 <= scale <= _MAX_SCALE):
        raise Error(f"the scale must be a number from 0 to {_MAX_SCALE}, not {scale!r}")
    return float(scale)
