"""A sentence's derivations, packed into a hypergraph."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import count
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from jointdec import _core
from jointdec.base.checks import check_count, check_keywords
from jointdec.base.errors import Error, file_error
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
from jointdec.results.translation import Translation, from_core, target_words
from jointdec.text.sides import Side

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

    def __init__(self, graph: _core.Hypergraph, target: Side, tree_targeted: Sequence[str]) -> None:
        self._graph, self._target = graph, target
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
        return View("nodes", self._graph.node_count, self._node)

    @property
    def edges(self) -> Sequence[Edge]:
        return View("edges", self._graph.edge_count, self._edge)

    @cached_property
    def arrays(self) -> Arrays:
        arrays = self._graph.arrays()
        for array in arrays.values():
            array.setflags(write=False)
        return Arrays(**arrays)

    def feature_matrix(self) -> "NDArray[np.float32]":
        """A row for each edge, and a column for each feature, in the order of `weights`."""
        if 4 * len(self.edges) * len(self.weights) > _core.MAX_RESULT_BYTES:
            size = f"{len(self.edges):,} edges by {len(self.weights):,} features"
            limit = f"the limit of {_core.MAX_RESULT_BYTES >> 30} GiB"
            raise Error(f"a matrix of {size} would pass {limit}; prune the forest first")
        return self._graph.feature_matrix()

    def count_derivations(self) -> int:
        return self._graph.count_derivations()

    def log_inside(self, *, scale: float = 1.0) -> float:
        """ln Σ exp(score) over all derivations."""
        return self._distribution(scale).log_total()

    def inside(self, *, scale: float = 1.0, best: bool = False) -> Vector:
        """ln Σ exp(score) over each node's derivations; with `best`, the highest score."""
        if best:
            return _checked(scale) * self._graph.best_paths()[0]
        return self._distribution(scale).inside()

    def outside(self, *, scale: float = 1.0, best: bool = False) -> Vector:
        """As `inside`, over the ways to complete each node to a whole derivation."""
        if best:
            return _checked(scale) * self._graph.best_paths()[1]
        return self._distribution(scale).outside()

    def posteriors(self, *, scale: float = 1.0) -> Posteriors:
        return Posteriors(*self._distribution(scale).posteriors())

    def entropy(self, *, scale: float = 1.0) -> float:
        """Of the derivations, in nats."""
        return self._distribution(scale).entropy()

    def expected_features(self, *, scale: float = 1.0) -> dict[str, float]:
        values = self._distribution(scale).expected_features()
        return dict(zip(self._names.features, values, strict=True))

    def ngram_posteriors(
        self, *, scale: float = 1.0, limit: int = 20
    ) -> dict[tuple[str, ...], float]:
        """For each n-gram of up to four words, the probability that the translation has it.

        Of the ways in which a node's strings begin and end, the `limit` best count; 0 is all.
        """
        check_count("the limit", limit, least=0)
        scale = _checked(scale)
        with _advising(_LOWER_LIMIT):
            return _core.Distribution(self._graph.split_by_ends(limit), scale).ngram_posteriors()

    def best(self) -> Translation:
        """The translation of the best derivation."""
        return next(self.derivations())

    def derivations(self, node: Node | int | None = None) -> Iterator[Translation]:
        """Each derivation of a node (by default the goal), best first, as it is asked for."""
        return self._ranked(self._node_id(node), distinct=False)

    def translations(self, node: Node | int | None = None) -> Iterator[Translation]:
        """As `derivations`, but only the best one of each translation."""
        return self._ranked(self._node_id(node), distinct=True)

    def sample(self, count: int = 1, *, seed: int = 0, scale: float = 1.0) -> list[Translation]:
        """Derivations drawn independently by their probability. A seed repeats its draws."""
        check_count("the number of samples", count, least=0, most=_core.MAX_NBEST)
        check_count("the seed", seed, least=0, most=2**64 - 1)
        return list(map(self._translation, self._distribution(scale).sample(count, seed)))

    def prune(
        self, *, posterior: float = 0.0, edges: int | None = None, scale: float = 1.0
    ) -> "Forest":
        """Keep the edges with at least this posterior, or this many of the likeliest.

        The best derivation stays too, and so does the best one through each of those edges.
        """
        if not (isinstance(posterior, Real) and 0 <= posterior <= 1):
            raise Error(f"a posterior must be a number from 0 to 1, not {posterior!r}")
        edges = len(self.edges) if edges is None else edges
        check_count("the number of edges", edges, least=0)
        return self._part(self._distribution(scale).prune(posterior, edges))

    def force(self, translation: str | Sequence[str]) -> "Forest | None":
        """The derivations of one translation, as text or as tokens; None if there are none."""
        graph = self._graph.intersect(target_words(translation, self._target))
        return None if graph is None else self._part(graph)

    def packed(self, *, limit: int = 10) -> PackedHypergraph:
        """The hypergraph whose nodes are translations of spans.

        Each node of this forest gives its `limit` heaviest strings, so masses and posteriors are
        lower bounds. With 0 they are exact, which only small forests allow.
        """
        check_count("the limit", limit, least=0)
        with _advising(_LOWER_LIMIT):
            nodes, edges = self._graph.pack(limit)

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
        """What `jointdec forest` writes. The translations rank by their best derivations."""
        from jointdec.view.pictures import forest_picture

        check_keywords("draw", options, PictureKeywords)
        return forest_picture(self, PictureOptions(format=format, **options))

    def save(self, path: StrPath) -> None:
        """Write one file, which `load` reads without the system."""
        stored = self._encoded()
        with replacing(path) as partial:
            partial.write_bytes(stored)

    @staticmethod
    def load(path: StrPath) -> "Forest":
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
        return encode_forest(self._graph, self._target, self._names.tree_targeted)

    def _part(self, graph: _core.Hypergraph) -> "Forest":
        return Forest(graph, self._target, self._names.tree_targeted)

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
        detokenize = self._target.detokenize if is_whole else " ".join
        return from_core(found, self._names, detokenize, list(self.source))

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


@contextmanager
def _advising(advice: str) -> Iterator[None]:
    """The core's advice on a size is about decoding's options, which a forest no longer has."""
    try:
        yield
    except Error as error:
        cause, is_size, _ = str(error).partition("; set a pop limit")
        raise (Error(f"{cause}; {advice}") if is_size else error) from None


def _checked(scale: float) -> float:
    if not (isinstance(scale, Real) and 0 <= scale <= _MAX_SCALE):
        raise Error(f"the scale must be a number from 0 to {_MAX_SCALE}, not {scale!r}")
    return float(scale)
