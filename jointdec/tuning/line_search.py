"""Och's climb: one exact line search after another."""

import numpy as np

from jointdec._tuning import Point
from jointdec.tuning.objective import Vector

# Of the interval searched. A narrower optimum is rounding noise, and decoding would miss it.
_MIN_WIDTH = 1e-5
_MIN_GAIN = 1e-9


def best_step(point: Point, direction: Vector, low: float, high: float) -> tuple[float, float]:
    """The middle of the best stretch of the line, the nearest of equals, and its score."""
    steps, scores = point.profile(direction, low, high)
    starts = np.flatnonzero(np.diff(scores, prepend=-1))
    steps, scores = np.append(steps[starts], high), scores[starts]
    scores = np.where(np.diff(steps) >= _MIN_WIDTH * (high - low), scores, -1)
    middles = (steps[:-1] + steps[1:]) / 2
    best = middles[scores == scores.max()]
    return float(best[np.abs(best).argmin()]), float(scores.max())


def climb(point: Point, weights: Vector, directions: Vector, reach: float) -> Vector:
    """Take the best step of at most `reach` along each direction in turn.

    `point` is at `weights` before, and at the result afterwards.
    """
    score = point.score()
    for direction in directions:
        step, promised = best_step(point, direction, -reach, reach)
        if promised > score + _MIN_GAIN:
            weights, score = weights + step * direction, promised
            point.move_to(weights)
    return weights


def rescale(point: Point, weights: Vector, factor: float) -> Vector:
    """Search the scale of the weights, up and down by `factor`, as one more direction."""
    score = point.score()
    searches = [best_step(point, weights, *span) for span in ((1 / factor - 1, 0), (0, factor - 1))]
    step, promised = max(searches, key=lambda search: search[1])
    if promised > score + _MIN_GAIN:
        weights = weights * (1 + step)
        point.move_to(weights)
    return weights
