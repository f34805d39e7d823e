"""A start for the line searches: the optimum of the expected score (Smith and Eisner 2006).

The metric of the winners is rugged, and climbs from different starts end on different peaks that
say little about a test set. The metric of the expected statistics is smooth, and shows the hill.
"""

import math

import numpy as np

from jointdec._tuning import Point
from jointdec.tuning.ascent import maximise
from jointdec.tuning.chance import slopes
from jointdec.tuning.geometry import Geometry
from jointdec.tuning.objective import Objective, Vector
from jointdec.tuning.prior import Prior

_SHARPNESS = 6.0  # the size of the weights in the distribution over candidates
_STIFFNESS = 0.05  # twice the share of the score that a step of the weights' own size costs
_WALL = 0.002  # the share of the score that a step of the radius costs; it rises steeply beyond
# Under mtd, the pool can be trusted for scales within about this factor of the present one.
_SCALE_REACH = 2.0
# The score varies slowly with the scale. A unit step changes its logarithm by this much.
_SCALE_STEP = 5.0
_ROUNDS = 25
_SETTLED = 3e-5  # a share of the score


def smooth_optimum(
    point: Point,
    objective: Objective,
    geometry: Geometry,
    weights: Vector,
    radius: float,
    *,
    scale_matters: bool = False,
    prior: Prior | None = None,
) -> Vector:
    """Long steps are penalised, because the pool knows little of weights far from these.

    With `scale_matters`, the scale of the weights is one more coordinate.
    """
    # A list's scores are nearly equal, so shrinking all weights looks like a short step. But it
    # lengthens the rest of the step, and is taken out.
    basis = geometry.basis * geometry.size(weights)
    basis -= np.outer(weights, geometry.size_gradient(weights) @ geometry.basis)

    # Without this, the brevity penalty would fit the expected length and not the winners'.
    point.move_to(weights)
    correction = point.expect(1e12) - point.expect(_SHARPNESS / geometry.size(weights))

    def log_score(statistics: Vector) -> float:
        return math.log(objective.smooth_score(statistics) + 1e-9)

    def unpack(position: Vector) -> tuple[Vector, Vector, float]:
        """The weights at a position, the step that leads there, and the logarithm of the scale."""
        step, log_scale = position[:-1], _SCALE_STEP * position[-1]
        # Backtracking may try a position far beyond the wall, where exp would overflow.
        return math.exp(np.clip(log_scale, -5, 5)) * (weights + basis @ step), step, log_scale

    def evaluate(position: Vector) -> tuple[float, Vector]:
        moved, step, log_scale = unpack(position)
        size = geometry.size(moved)
        sharpness = _SHARPNESS / size
        point.move_to(moved)
        statistics = point.expect(sharpness) + correction
        gradient = point.gradient(slopes(log_score, statistics), sharpness)
        by_weight = gradient[:-1] - gradient[-1] * sharpness / size * geometry.size_gradient(moved)
        cost, by_cost = prior.cost(moved, geometry) if prior else (0, 0)
        by_weight -= by_cost
        square = float(step @ step)
        value = log_score(statistics) - _STIFFNESS / 2 * square - _WALL * (square / radius**2) ** 2
        value -= cost
        by_step = by_weight @ basis * math.exp(np.clip(log_scale, -5, 5))
        by_step -= (_STIFFNESS + 4 * _WALL * square / radius**4) * step
        scale_wall = _WALL / math.log(_SCALE_REACH) ** 4
        by_scale = _SCALE_STEP * (by_weight @ moved - 4 * scale_wall * log_scale**3)
        return value - scale_wall * log_scale**4, np.append(by_step, by_scale * scale_matters)

    return unpack(
        maximise(
            evaluate,
            geometry.dimensions + 1,
            first_step=0.1 / _STIFFNESS,
            settled=_SETTLED,
            rounds=_ROUNDS,
        )
    )[0]
