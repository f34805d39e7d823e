"""Where the next optimisation starts, how far it may go, and when tuning is over.

A pool knows only the neighbourhood of the weights that filled it. A long step can let in rules
that no list has shown, and waste an iteration on nonsense. So steps keep to a trust region.
"""

from jointdec.tuning import chance
from jointdec.tuning.objective import Objective, Vector

_FIRST_RADIUS, _WIDE_RADIUS = 0.15, 1.0  # in units of the size of the weights
_GROWTH, _SHRINKAGE = 1.5, 0.5
_SMALL_GAIN = 0.1
_SETBACK = 0.01  # a share of the score; a smaller fall may be chance
_PATIENCE = 3  # iterations in a row without progress


class TrustRegion:
    """An output is given as its statistics, with a row for each segment."""

    def __init__(self, objective: Objective, weights: Vector, output: Vector) -> None:
        self._objective = objective
        self.centre, self.radius = weights, _FIRST_RADIUS
        self.finished = False
        self._best_weights, self._best_output = weights, output
        self._idle = 0

    def record(self, weights: Vector, output: Vector, predicted: float, *, found_new: bool) -> None:
        """`output` is what these weights decoded to, and `predicted` what the pool had expected."""
        best_score = self._objective.score(self._best_output.sum(axis=0))
        gain = chance.gain(self._objective, self._best_output, output)
        is_progress = gain.is_beyond_chance and gain.value > _SMALL_GAIN
        self.centre, was_wide = weights, self.radius >= _WIDE_RADIUS
        if gain.value < -_SETBACK * best_score:
            self.centre = self._best_weights
            self.radius *= _SHRINKAGE
        elif not found_new:
            self.radius = max(self.radius, _WIDE_RADIUS)
        elif is_progress and gain.value > (predicted - best_score) / 2:
            self.radius *= _GROWTH
        if gain.value > 0:
            self._best_weights, self._best_output = weights, output
        self._idle = 0 if is_progress else self._idle + 1
        self.finished = self._idle >= (1 if was_wide and not found_new else _PATIENCE)
