"""MERT's outer loop: decode, pool, optimise, until nothing new comes."""

import logging
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from jointdec.base.progress import progress_bar, skip_step
from jointdec.tuning.checkpoint import Checkpoint
from jointdec.tuning.objective import Objective, Vector
from jointdec.tuning.optimiser import optimise
from jointdec.tuning.pool import Candidates, Pool
from jointdec.tuning.trust_region import TrustRegion

logger = logging.getLogger("jointdec")

Decode = Callable[[Vector], Iterable[Candidates]]
"""Translates the development set with these weights: one item for each segment, in order."""

ITERATION = "iteration"  # its name as a step of training
_FEW = 0.02  # a share of the pool's translations that counts as nothing new


@dataclass(frozen=True)
class Iteration:
    weights: Vector
    score: float  # of what the decoder really chose
    predicted: float | None  # by the pool, if the optimiser chose these weights
    translations: int  # in the pool afterwards
    reported: float  # the metric's usual value, where `score` is the value that is maximised
    statistics: Vector = field(repr=False)  # the metric's, with a row for each segment

    @classmethod
    def of(
        cls,
        objective: Objective,
        weights: Vector,
        statistics: Vector,
        translations: int,
        predicted: float | None = None,
    ) -> "Iteration":
        total = statistics.sum(axis=0)
        score, reported = objective.score(total), objective.report(total)
        return cls(weights, score, predicted, translations, reported, statistics)


def best_iteration(history: Sequence[Iteration]) -> Iteration:
    return max(history, key=lambda iteration: iteration.score)


def run_mert(
    decode: Decode,
    objective: Objective,
    starts: Sequence[Vector],
    *,
    iterations: int,
    seed: int,
    threads: int = 1,
    scale_matters: bool = False,
    checkpoint: Checkpoint | None = None,
    optimiser: Callable[..., Vector] = optimise,
    on_resumed: Callable[[Vector], None] = lambda _: None,
    on_next: Callable[[Vector], None] | None = None,
) -> list[Iteration]:
    """Decode with each of `starts`, and go on from the last for up to `iterations` more.

    `on_resumed` is told the weights of each iteration that the checkpoint has. If the iterations
    run out, `on_next` is told the weights that one more would have decoded with.
    """
    pool = Pool(objective, len(starts[0]))
    total, history = len(objective.references), list[Iteration]()
    region: TrustRegion | None = None  # once the starts are decoded

    def step(region: TrustRegion, number: int) -> Vector:
        return optimiser(
            pool,
            region.centre,
            seed=[seed, number],
            threads=threads,
            scale_matters=scale_matters,
            radius=region.radius,
        )

    for number in range(len(starts) + iterations):
        if stored := checkpoint.load(number) if checkpoint else None:
            weights = stored[0]
            on_resumed(weights)
            skip_step(ITERATION)
        elif region:
            weights = step(region, number)
            if any(np.array_equal(weights, earlier.weights) for earlier in history):
                break
        else:
            weights = starts[number]

        predicted = pool.at(weights, threads).score() if region else None
        known = pool.translation_count
        if stored:
            statistics = np.array([pool.add(*item) for item in enumerate(stored[1])])
        else:
            decoded, statistics = _pooled(decode_all(decode, weights, number, total), pool)
            if checkpoint:
                checkpoint.save(number, weights, decoded)
        history.append(
            Iteration.of(objective, weights, statistics, pool.translation_count, predicted)
        )
        new = pool.translation_count - known
        logger.info(
            f"iteration {number}: {objective.name} {history[-1].reported:.2f}, "
            f"{new:,} new translations{' (from the earlier run)' if stored else ''}"
        )
        if region and predicted is not None:
            region.record(weights, statistics, predicted, found_new=new > _FEW * known)
            if region.finished:
                break
        elif number == len(starts) - 1:
            region = TrustRegion(objective, weights, statistics)
    else:
        if on_next and region:
            on_next(step(region, len(history)))
    return history


def _pooled(
    arriving: Generator[Candidates, None, None], pool: Pool
) -> tuple[list[Candidates], Vector]:
    """Each list is pooled as it arrives, while other threads decode the next ones."""
    decoded, rows = [], []
    with closing(arriving):
        for segment, candidates in enumerate(arriving):
            decoded.append(candidates)
            rows.append(pool.add(segment, candidates))
    return decoded, np.array(rows)


def decode_all(
    decode: Decode, weights: Vector, number: int, total: int
) -> Generator[Candidates, None, None]:
    with progress_bar(f"iteration {number}", total, step=ITERATION) as advance:
        for candidates in decode(weights):
            yield candidates
            advance(1)
