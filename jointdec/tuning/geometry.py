"""Lengths and directions in weight space, measured by what they do to candidates' scores."""

import numpy as np

from jointdec.tuning.objective import Vector
from jointdec.tuning.pool import Pool

_RANDOM_DIRECTIONS = 10
_RIDGE = 0.15  # of the median variance; keeps rare features from getting huge steps
_NOISE = 1e-4  # a feature that varies less than this differs only by rounding


class Geometry:
    """Features differ in range, and many go together, as the lengths and probabilities do.

    Steps along the columns of `basis` change scores equally and independently of each other.
    A feature that never tells two candidates apart is in no direction, and keeps its weight.
    """

    def __init__(self, pool: Pool) -> None:
        covariance = pool.covariance()
        variances = covariance.diagonal()
        self.live = np.flatnonzero(variances > _NOISE**2)
        self.dimensions = len(self.live)
        self._deviations = np.sqrt(variances)
        self.padded_variances = np.zeros(pool.feature_count)  # with the ridge
        self.basis = np.zeros((pool.feature_count, self.dimensions))
        self.axes = np.zeros((self.dimensions, pool.feature_count))
        if self.dimensions:
            ridge = _RIDGE * np.median(variances[self.live]) * np.eye(self.dimensions)
            padded = covariance[np.ix_(self.live, self.live)] + ridge
            self.padded_variances[self.live] = padded.diagonal()
            self.basis[self.live] = np.linalg.inv(np.linalg.cholesky(padded)).T
            self.axes[range(self.dimensions), self.live] = padded.diagonal() ** -0.5

    def size(self, weights: Vector) -> float:
        """How far these weights would spread scores if the features were independent."""
        return float(np.linalg.norm(weights * self._deviations))

    def size_gradient(self, weights: Vector) -> Vector:
        return np.asarray(weights * self._deviations**2 / self.size(weights))

    def random_directions(self, count: int, random: np.random.Generator) -> Vector:
        steps = random.standard_normal((count, self.dimensions))
        directions: Vector = steps / np.linalg.norm(steps, axis=1, keepdims=True) @ self.basis.T
        return directions

    def directions(self, random: np.random.Generator) -> Vector:
        """For one climb: all axes and some random directions, shuffled."""
        others = self.random_directions(min(_RANDOM_DIRECTIONS, 2 * self.dimensions), random)
        return random.permutation(np.vstack([self.axes, others]))
