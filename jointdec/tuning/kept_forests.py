"""Several rounds of optimising for each decoding, on search graphs that are kept.

A list knows only the few choices that were close under the weights that made it. A search graph
knows many more, and listing its best translations under new weights costs a tenth of a search.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from jointdec import _core, _tuning
from jointdec.tuning.chance import gain
from jointdec.tuning.decoding import NOTHING, DevelopmentDecoder, Sentence
from jointdec.tuning.length import with_expected_length
from jointdec.tuning.objective import Vector
from jointdec.tuning.optimiser import minimise_risk
from jointdec.tuning.pool import Candidates, Pool
from jointdec.tuning.prior import Prior

_ROUNDS = 3
# A search moves further with new weights than its old graph can, so a step that suits the graph
# may overshoot. With the graph from before that step too, the next finds the best weights between.
_KEPT_DECODINGS = 2
_LIST_SIZE = 10  # from the graphs of one sentence together
_WIDEST_RADIUS = 0.2  # of one round. Further off, the search finds rules that the graphs lack.
_FEW_SEGMENTS = 300  # So few decode quickly enough to try every step, however little it promises.
# An edge takes about 100 bytes. A large development set keeps fewer for each word.
_EDGES_PER_WORD, _MOST_EDGES = 40, 1_500_000


class KeptForests:
    """A `decode` for the tuning loop that keeps its graphs, and an optimiser that uses them.

    On a large set the rounds climb only the expected metric, which is quick, and `optimiser` takes
    just the last step.
    """

    def __init__(
        self, decoder: DevelopmentDecoder, optimiser: Callable[..., Vector], prior: Prior
    ) -> None:
        self._decoder, self._optimiser, self._prior = decoder, optimiser, prior
        self._kept = deque[tuple[Vector, list[bytes]]](maxlen=_KEPT_DECODINGS)
        words = sum(len(sentence.words) for sentence in decoder.sentences)
        self._edges_per_word = max(1, min(_EDGES_PER_WORD, _MOST_EDGES // max(words, 1)))

    def decode(self, weights: Vector) -> Iterator[Candidates]:
        self.note(weights)
        return self._decode(*self._kept[-1])

    def note(self, weights: Vector) -> None:
        """Tell it of an iteration that a stopped run decoded. Its graphs are made when needed."""
        self._kept.append((weights, []))

    def optimise(
        self,
        pool: Pool,
        start: Vector,
        *,
        seed: Sequence[int],
        threads: int,
        radius: float,
        scale_matters: bool = False,
    ) -> Vector:
        """Gives `start` itself if the graphs promise no more than chance, which ends the loop."""
        for weights, forests in self._kept:
            if not forests:
                list(self._decode(weights, forests))
        # The lists go into a copy, so that a resumed run can rebuild the loop's own pool from the
        # checkpoints.
        wider, weights = pool.copy(), start
        is_small = len(self._decoder.sentences) < _FEW_SEGMENTS
        radius = radius if is_small else min(radius, _WIDEST_RADIUS)
        options: dict[str, Any] = {
            "threads": threads,
            "scale_matters": scale_matters,
            "prior": self._prior,
        }
        climb = self._optimiser if is_small else minimise_risk
        for number in range(_ROUNDS):
            weights = climb(wider, weights, seed=[*seed, number], radius=radius, **options)
            for _, forests in self._kept:
                for segment, candidates in enumerate(self._lists(forests, weights)):
                    wider.add(segment, candidates)
        weights = self._optimiser(wider, weights, seed=seed, radius=radius / 2, **options)
        if is_small:
            return weights
        before, after = (wider.winners_at(each, threads) for each in (start, weights))
        if not gain(pool.objective, before, after).is_beyond_chance:
            return start
        return with_expected_length(
            self._decoder, weights, wider.winning_translations(weights, threads)
        )

    def _decode(self, weights: Vector, forests: list[bytes]) -> Iterator[Candidates]:
        for candidates in self._decoder.decode(self._decoder.plan(weights), self._edges_per_word):
            forests.append(candidates.forest)
            yield replace(candidates, forest=b"")

    def _lists(self, forests: Sequence[bytes], weights: Vector) -> Iterator[Candidates]:
        size = min(_LIST_SIZE // len(self._kept), self._decoder.nbest)

        def best(sentence: Sentence, stop: _core.Stop) -> Candidates:
            if forest := forests[sentence.number]:
                return Candidates(*_tuning.kept_candidates(forest, weights, size, stop))
            return NOTHING

        return self._decoder.map(best)
