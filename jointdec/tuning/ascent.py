"""Climbing a smooth function."""

from collections import deque
from collections.abc import Callable

import numpy as np

from jointdec.tuning.objective import Vector

_MEMORY = 40


def maximise(
    evaluate: Callable[[Vector], tuple[float, Vector]],
    dimensions: int,
    *,
    first_step: float,
    settled: float,
    rounds: int,
) -> Vector:
    """L-BFGS (Nocedal 1980) from the origin, with backtracking.

    `evaluate` gives the value and the gradient. `first_step` is a guess at the inverse of the
    curvature, and the climb ends when a step promises to gain less than `settled`.
    """
    position = np.zeros(dimensions)
    value, gradient = evaluate(position)
    history = deque[tuple[Vector, Vector]](maxlen=_MEMORY)  # steps, and the gradient's changes
    for _ in range(rounds):
        step, shares = gradient.copy(), []
        for earlier, change in reversed(history):
            shares.append(earlier @ step / (earlier @ change))
            step -= shares[-1] * change
        step *= first_step
        for earlier, change in history:
            step += (shares.pop() - change @ step / (earlier @ change)) * earlier

        while step @ gradient > settled:
            new_value, new_gradient = evaluate(position + step)
            if new_value > value + 0.1 * (step @ gradient):
                break
            step /= 3
        else:
            break
        if step @ (change := gradient - new_gradient) > 0:
            history.append((step, change))
        position, value, gradient = position + step, new_value, new_gradient
    return position
