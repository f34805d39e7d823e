"""Och's climb: one exact line search after another."""

import numpy as np

from jointdec._tuning import Point
from jointdec.tuning.objective import Vector

# Of the interval searched. A narrower optimum is rounding noise, and decoding would miss it.
_MIN_WIDTH = 1e-5
# Changing k translations at random moves the score by about √k times the typical jump. A step
# that gains less than twice that fits the development set's accidents, and loses on new text.
_DEVIATIONS = 2
_LARGEST_JUMP = 12.5  # over the number of segments; so that on a tiny set, one change can be enough


def best_step(point: Point, direction: Vector, low: float, high: float) -> float:
    """The middle of the stretch of the line that gains most beyond luck, or else 0."""
    steps, scores = point.profile(direction, low, high)
    here = min(int(np.searchsorted(steps, 0, side="right")), len(scores)) - 1
    changes = np.abs(np.arange(len(scores)) - here)
    jump = min(
        np.linalg.norm(np.diff(scores)) / len(scores) ** 0.5, _LARGEST_JUMP / point.segment_count
    )
    gains = scores - point.score() - _DEVIATIONS * jump * np.sqrt(changes)
    gains[np.diff(steps) < _MIN_WIDTH * (high - low)] = 0
    best = gains.argmax()
    return float(steps[best] + steps[best + 1]) / 2 if gains[best] > 1e-9 else 0


def climb(point: Point, weights: Vector, directions: Vector, reach: float) -> Vector:
    """Take the best step of at most `reach` along each direction in turn.

    `point` is at `weights` before, and at the result afterwards.
    """
    for direction in directions:
        if step := best_step(point, direction, -reach, reach):
            weights = weights + step * direction
            point.move_to(weights)
    return weights


def rescale(point: Point, weights: Vector, factor: float) -> Vector:
    """Search the scale of the weights, up and down by `factor`, as one more direction."""
    if step := best_step(point, weights, 1 / factor - 1, factor - 1):
        weights = weights * (1 + step)
        point.move_to(weights)
    return weights
