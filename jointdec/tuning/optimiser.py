"""The best weights for a pool."""

from collections.abc import Sequence

import numpy as np

from jointdec.tuning.geometry import Geometry
from jointdec.tuning.line_search import climb, rescale
from jointdec.tuning.objective import Vector
from jointdec.tuning.pool import Pool
from jointdec.tuning.prior import Prior
from jointdec.tuning.smoothing import smooth_optimum

_START_PAIRS = 2
_SCALE_FACTOR = 16.0
_SCATTER = 0.25  # of the radius
_CLEAR_GAIN = 0.01  # a share of the score
_FAR_REACH = 4.0  # in units of the size of the weights


def optimise(
    pool: Pool,
    weights: Vector,
    *,
    seed: int | Sequence[int] = 0,
    threads: int = 1,
    scale_matters: bool = False,
    radius: float = 1.0,
    prior: Prior | None = None,
) -> Vector:
    """The weights to decode with next.

    `radius` is about how far the pool can be trusted, in units of the size of the weights.
    `scale_matters` is for candidates with sums or offsets. Otherwise the scale is kept.
    """
    geometry = Geometry(pool)
    if geometry.dimensions == 0:
        return weights
    if geometry.size(weights) == 0:
        weights = weights + geometry.axes.sum(axis=0)
    size = geometry.size(weights)
    random = np.random.default_rng(seed)
    point = pool.at(weights, threads)

    def score_at(candidate: Vector) -> float:
        point.move_to(candidate)
        return point.score()

    def peak(start: Vector, reach: float, with_scale: bool = False) -> Vector:
        point.move_to(start)
        if with_scale:
            start = rescale(point, start, _SCALE_FACTOR)
        return climb(point, start, geometry.directions(random), reach * geometry.size(start))

    centre = smooth_optimum(
        point, pool.objective, geometry, weights, radius, scale_matters=scale_matters, prior=prior
    )
    scatter = _SCATTER * radius * geometry.size(centre)
    shifts = scatter * geometry.random_directions(_START_PAIRS, random)
    peaks = [peak(centre + shift, radius) for shift in (*shifts, *-shifts)]
    # The mean of the peaks carries over to new text better than the highest (Cettolo et al. 2011).
    best = peak(np.mean(peaks, axis=0), radius)
    if score_at(best) <= score_at(weights):
        # On a small set the smooth score can mislead, and the next change may lie far away.
        other = peak(weights, _FAR_REACH, scale_matters)
        if score_at(other) > (1 + _CLEAR_GAIN) * score_at(weights):
            best = other
    if not scale_matters:
        best[geometry.live] *= size / geometry.size(best)
    return best


def minimise_risk(
    pool: Pool,
    weights: Vector,
    *,
    seed: int | Sequence[int] = 0,
    threads: int = 1,
    scale_matters: bool = False,
    radius: float = 1.0,
    prior: Prior | None = None,
) -> Vector:
    """Like `optimise`, but only by the expected metric.

    It ignores the small steps of the real metric, which are mostly the development set's accidents.
    """
    geometry = Geometry(pool)
    if geometry.size(weights) == 0:  # Such weights give no distribution to start from.
        return optimise(pool, weights, seed=seed, threads=threads, scale_matters=scale_matters)
    point = pool.at(weights, threads)
    best = smooth_optimum(
        point, pool.objective, geometry, weights, radius, scale_matters=scale_matters, prior=prior
    )
    if not scale_matters:
        best[geometry.live] *= geometry.size(weights) / geometry.size(best)
    return best
