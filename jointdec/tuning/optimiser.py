"""The best weights for a pool."""

from collections.abc import Sequence

import numpy as np

from jointdec._tuning import Point
from jointdec.tuning.geometry import Geometry
from jointdec.tuning.line_search import climb, rescale
from jointdec.tuning.objective import Vector
from jointdec.tuning.pool import Pool
from jointdec.tuning.smoothing import smooth_optimum

_STARTS = 4
_SCALE_FACTOR = 8.0
# Both in units of the size of the weights.
_SCATTER = 0.05
REACH = 0.25


def optimise(
    pool: Pool,
    weights: Vector,
    *,
    seed: int | Sequence[int] = 0,
    threads: int = 1,
    scale_matters: bool = False,
) -> Vector:
    """Weights that score higher on the pool, or the same weights if none are found.

    `scale_matters` is for candidates with sums or offsets. Otherwise the scale is kept.
    """
    geometry = Geometry(pool)
    if geometry.dimensions == 0:
        return weights
    random = np.random.default_rng(seed)
    point = pool.at(weights, threads)
    score = point.score()

    def score_at(candidate: Vector) -> float:
        point.move_to(candidate)
        return point.score()

    start = weights if geometry.size(weights) else weights + geometry.axes.sum(axis=0)
    size = geometry.size(start)
    centre = smooth_optimum(point, pool.objective, geometry, start)
    peaks = [
        _peak(point, geometry, centre + _SCATTER * size * shift, REACH, random, scale_matters)
        for shift in geometry.random_directions(_STARTS, random)
    ]
    # The mean of the peaks carries over to new text better than the highest (Cettolo et al. 2011).
    best: Vector = np.mean(peaks, axis=0)
    if score_at(best) <= score:
        peaks.append(_peak(point, geometry, start, 16 * REACH, random, scale_matters))
        best = max(peaks, key=score_at)
        if score_at(best) <= score:
            return weights
    if not scale_matters:
        best[geometry.live] *= size / geometry.size(best)
    return best


def _peak(
    point: Point,
    geometry: Geometry,
    weights: Vector,
    reach: float,
    random: np.random.Generator,
    scale_matters: bool,
) -> Vector:
    point.move_to(weights)
    if scale_matters:
        weights = rescale(point, weights, _SCALE_FACTOR)
    return climb(point, weights, geometry.directions(random), reach * geometry.size(weights))
