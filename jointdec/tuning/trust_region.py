"""Where the next optimisation starts, how far it may go, and when tuning is over.

A pool knows only the neighbourhood of the weights that filled it. A long step can let in rules
that no list has shown, and waste an iteration on nonsense. So steps keep to a trust region.
"""

from jointdec.tuning.objective import Vector

_FIRST_RADIUS, _WIDE_RADIUS = 0.15, 1.0  # in units of the size of the weights
_GROWTH, _SHRINKAGE = 1.5, 0.5
_SMALL_GAIN = 0.1
_SETBACK = 0.01  # a share of the score; a smaller fall may be chance
_PATIENCE = 3  # iterations in a row without a gain


class TrustRegion:
    def __init__(self, weights: Vector, score: float) -> None:
        self.centre, self.radius = weights, _FIRST_RADIUS
        self.finished = False
        self._best_weights, self._best_score = weights, score
        self._idle = 0

    def record(self, weights: Vector, score: float, predicted: float, *, found_new: bool) -> None:
        """`score` is what these weights decoded to, and `predicted` what the pool had expected."""
        gain = score - self._best_score
        self.centre, was_wide = weights, self.radius >= _WIDE_RADIUS
        if gain < -_SETBACK * self._best_score:
            self.centre = self._best_weights
            self.radius *= _SHRINKAGE
        elif not found_new:
            self.radius = max(self.radius, _WIDE_RADIUS)
        elif gain > max(_SMALL_GAIN, (predicted - self._best_score) / 2):
            self.radius *= _GROWTH
        if gain > 0:
            self._best_weights, self._best_score = weights, score
        self._idle = 0 if gain > _SMALL_GAIN else self._idle + 1
        self.finished = self._idle >= (1 if was_wide and not found_new else _PATIENCE)
