"""A regularised tuner for fixed lists with many features (expected BLEU; Rosti et al. 2011).

Each translation has a score that stays as it is, such as the sum over its derivations under `mtd`,
and a sparse vector whose weighted sum is added to it.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jointdec import _tuning
from jointdec.store.features import is_sparse
from jointdec.tuning.ascent import maximise
from jointdec.tuning.chance import slopes
from jointdec.tuning.objective import Objective, Vector

Segments = NDArray[np.intp]

# In training, translations are drawn with probabilities in which the fixed scores of a list have
# this standard deviation.
_SHARPNESS = 2.0
# A sparse feature gets a weight only if it tells translations apart in this many segments.
_FEWEST_SEGMENTS, _MOST_SPARSE = 8, 3000
# The precisions of the weights' Gaussian priors, beside the sum of the segments' log scores. A
# dense weight's unit is its feature's deviation within a list.
_DENSE_PRECISION, _SPARSE_PRECISION = 0.3, 2.0
_ROUNDS = 30


class SparseList(NamedTuple):
    """Translation i has `sizes[i]` of the `ids` and `values`. The ids count among `names`."""

    translations: Sequence[str]
    scores: Vector
    names: Sequence[str]
    sizes: NDArray[np.uint32]
    ids: NDArray[np.uint32]
    values: NDArray[np.float32]

    @classmethod
    def of_rows(
        cls,
        translations: Sequence[str],
        scores: Sequence[float],
        names: Sequence[str],
        rows: Vector,
    ) -> "SparseList":
        sizes, ids = np.full(len(rows), len(names)), np.tile(np.arange(len(names)), len(rows))
        values = (rows - rows[0]).astype(np.float32).ravel()
        return cls(
            translations, np.array(scores), names, sizes.astype("u4"), ids.astype("u4"), values
        )


BLANK = SparseList.of_rows([""], [0.0], [], np.zeros((1, 0)))


class SparseTuner:
    """The lists' translations must be prepared for the `objective`."""

    def __init__(self, lists: Sequence[SparseList], objective: Objective, threads: int) -> None:
        self.names, self.objective = _worth_a_weight(lists), objective
        self.segments = np.arange(len(lists))
        self._lists = _tuning.SparseLists(objective.metric, len(self.names), threads)
        numbers = {name: number for number, name in enumerate(self.names)}
        variances = np.zeros(len(self.names))
        for each, references in zip(lists, objective.references, strict=True):
            ids = np.array([numbers.get(name, -1) for name in each.names], int)[each.ids]
            count, kept = len(each.translations), ids >= 0
            ids, values = ids[kept], each.values[kept]
            sizes = np.bincount(np.repeat(np.arange(count), each.sizes)[kept], minlength=count)
            scores = each.scores - each.scores[0]
            self._lists.add(references, each.translations, scores, sizes, ids, values)
            mean, square = (np.bincount(ids, v, len(numbers)) / count for v in (values, values**2))
            variances += np.maximum(square - mean**2, 0) / len(lists)
        spread = math.sqrt(np.mean([each.scores.var() for each in lists]))
        self._sharpness = _SHARPNESS / (spread or 1.0)
        # In these units, all weights have the same prior.
        self._units = np.where(
            list(map(is_sparse, self.names)),
            _SPARSE_PRECISION**-0.5,
            np.where(variances > 1e-8, (_DENSE_PRECISION * variances + 1e-8) ** -0.5, 0),
        )
        self._units /= self._sharpness

    def fit(self, is_free: Sequence[bool], segments: Segments) -> Vector:
        """The best weights for these segments. Those that are not free stay 0."""
        units, count = self._units * np.array(is_free), len(segments)

        def log_score(statistics: Vector) -> float:
            return count * math.log(self.objective.smooth_score(statistics) + 1e-9)

        def evaluate(position: Vector) -> tuple[float, Vector]:
            statistics = self._lists.expect(position * units, self._sharpness, segments).sum(axis=0)
            gradient = self._lists.gradient(slopes(log_score, statistics)) * units
            return log_score(statistics) - float(position @ position) / 2, gradient - position

        best = maximise(evaluate, len(units), first_step=0.1, settled=1e-3, rounds=_ROUNDS)
        return np.asarray(best * units)

    def winners(self, weights: Vector) -> Vector:
        """The statistics of the best translations, with a row for each segment."""
        return self._lists.expect(weights, math.inf, self.segments)

    def held_out(self, is_free: Sequence[bool]) -> Vector:
        """Each segment's statistics under weights that were fitted to the other half of the set.

        They are averaged over the nearly best translations, which takes out much of their noise.
        """
        rows = self.winners(np.zeros(len(self.names)))
        # Neighbouring segments share their words, and so stay in the same half.
        halves = self.segments // max(1, min(20, len(self.segments) // 4)) % 2
        for half in 0, 1:
            weights = self.fit(is_free, self.segments[halves != half])
            own = self.segments[halves == half]
            rows[own] = self._lists.expect(weights, 2 * self._sharpness, own)
        return rows


def _worth_a_weight(lists: Sequence[SparseList]) -> list[str]:
    dense = dict.fromkeys(name for each in lists for name in each.names if not is_sparse(name))
    counts = Counter(each.names[at] for each in lists for at in np.unique(each.ids).tolist())
    sparse = [name for name, n in counts.most_common() if n >= _FEWEST_SEGMENTS and is_sparse(name)]
    return [*dense, *sorted(sparse[:_MOST_SPARSE])]
