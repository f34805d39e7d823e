"""What tuning believes of the weights before it sees the development set."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from jointdec.tuning.geometry import Geometry
from jointdec.tuning.objective import Vector

# Twice the share of the score that a distance of the weights' own size costs: from the starting
# weights, and between the changes of one feature's weights in different models. They were chosen by
# cross-validation on the development sets of Cherokee-English, French-Bambara and Multi30K.
_STIFFNESS, _TIE_STIFFNESS = 0.02, 0.4


class Prior:
    """The weights lie near those at the start, and a feature moves alike in all models.

    Each model of a joint system writes only a part of the output, so its weights rest on little
    evidence. Tied, they share that of all models, and part only where the gain is clear.
    """

    def __init__(self, weights: Vector, names: Sequence[str], models: Collection[str]) -> None:
        self._weights = weights
        groups = defaultdict[str, list[int]](list)
        for at, name in enumerate(names):
            owner, _, feature = name.partition(".")
            if owner in models:
                groups[feature].append(at)
        self._groups = [group for group in groups.values() if len(group) > 1]

    def cost(self, weights: Vector, geometry: Geometry) -> tuple[float, Vector]:
        """The cost and its gradient. The scale of the weights does not matter."""
        size, variances = geometry.size(weights), geometry.padded_variances
        change = weights / size - self._weights / (geometry.size(self._weights) or 1.0)
        pull = _STIFFNESS * variances * change
        for group in self._groups:
            if variances[group].any():
                shared = np.average(change[group], weights=variances[group])
                pull[group] += _TIE_STIFFNESS * variances[group] * (change[group] - shared)
        gradient = (pull - pull @ weights / size * geometry.size_gradient(weights)) / size
        return float(pull @ change) / 2, gradient
