"""Line searches over whole forests (Kumar et al. 2009).

Along a line, only the derivations on a forest's envelope can win. With those in the pool, the
pool's line search is exact for the forests too, and still remembers the earlier iterations.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from jointdec import _core, _tuning
from jointdec.decoding.run import Run
from jointdec.tuning.decoding import NOTHING, DevelopmentDecoder, Sentence
from jointdec.tuning.geometry import Geometry
from jointdec.tuning.line_search import climb
from jointdec.tuning.objective import Vector
from jointdec.tuning.optimiser import optimise
from jointdec.tuning.pool import Candidates, Pool


class ForestSearch:
    """A `decode` for the tuning loop that keeps its forests, and an optimiser that uses them."""

    def __init__(self, decoder: DevelopmentDecoder) -> None:
        self._decoder = decoder
        self._forests: dict[int, _tuning.Forest] = {}
        self._weights = np.empty(0)

    def decode(self, weights: Vector) -> Iterator[Candidates]:
        decoder = self._decoder
        run = Run(decoder.resources, decoder.plan(weights))
        self._forests, self._weights = {}, weights

        def search(sentence: Sentence, stop: _core.Stop) -> Candidates:
            forest = _tuning.Forest(run.searcher.decoder, sentence.source(), stop)
            self._forests[sentence.number] = forest
            return Candidates(*forest.nbest(decoder.nbest, stop))

        return decoder.map(search)

    def optimise(
        self,
        pool: Pool,
        weights: Vector,
        *,
        seed: Sequence[int],
        threads: int,
        radius: float,
        **_: bool,
    ) -> Vector:
        if not np.array_equal(weights, self._weights):  # a resumed run has no forests yet
            list(self.decode(weights))
        weights = optimise(pool, weights, seed=seed, threads=threads, radius=radius)
        geometry = Geometry(pool)
        reach = 2 * radius * geometry.size(weights)  # forests stay valid further than lists
        # The envelopes go into a copy, so that a resumed run can rebuild the loop's own pool from
        # the checkpoints.
        wider = pool.copy()
        for direction in geometry.directions(np.random.default_rng([*seed, 1])) if reach else []:
            for number, candidates in enumerate(self._envelopes(weights, direction, reach)):
                if candidates.translations:
                    wider.add(number, candidates)
            weights = climb(wider.at(weights, threads), weights, direction[None], reach)
        return optimise(wider, weights, seed=[*seed, 2], threads=threads, radius=radius / 2)

    def _envelopes(self, weights: Vector, direction: Vector, reach: float) -> Iterator[Candidates]:
        def envelope(sentence: Sentence, stop: _core.Stop) -> Candidates:
            if forest := self._forests.get(sentence.number):
                return Candidates(*forest.envelope(weights, direction, -reach, reach, stop))
            return NOTHING

        return self._decoder.map(envelope)
