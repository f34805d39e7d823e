"""How much of the difference between two outputs' scores may be chance."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from jointdec.tuning.objective import Objective, Vector

# In points of the metric. On a small set even a larger gain may be chance, but such a set decodes
# quickly, and its weights may still be far from good.
_LARGE_GAIN = 0.25


class Gain(NamedTuple):
    value: float
    error: float  # its standard error, over draws of as many segments

    @property
    def is_beyond_chance(self) -> bool:
        return self.value > min(self.error, _LARGE_GAIN)


def slopes(function: Callable[[Vector], float], at: Vector) -> Vector:
    """The gradient of a function of a metric's statistics."""
    steps = 1e-6 * np.maximum(at, 1e-3)
    return np.asarray([function(at + step) - function(at) for step in np.diag(steps)] / steps)


def gain(objective: Objective, before: Vector, after: Vector) -> Gain:
    """From two outputs' statistics, with a row for each segment.

    The metric is nearly linear in each segment's statistics, so this gives what a paired bootstrap
    would, without its draws.
    """
    old, new = before.sum(axis=0), after.sum(axis=0)
    parts = (after - before) @ slopes(objective.smooth_score, (old + new) / 2)
    error = float(parts.std() * np.sqrt(len(parts)))
    return Gain(objective.score(new) - objective.score(old), error)
