"""The candidates that decoding has found so far, for each segment of a development set."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jointdec import _tuning
from jointdec.base.errors import Error
from jointdec.tuning.objective import Objective, Vector


@dataclass(frozen=True)
class Candidates:
    """What decoding found for one segment. The first translation is the decoder's choice.

    As a rule `features` has one row for each translation, which scores `weights @ row`. With
    `term_counts`, a translation has that many rows in turn, and scores
    `ln Σ exp(weights @ row + offset)` over them. If it is listed or pooled more than once, its
    highest score counts. No translations stand for a blank output.
    """

    translations: Sequence[str]
    features: ArrayLike
    term_counts: ArrayLike | None = None
    offsets: ArrayLike | None = None
    forest: bytes = b""  # the stored search graph, if it was asked for

    def arrays(
        self, feature_count: int
    ) -> tuple[Sequence[str], NDArray[np.uint32], NDArray[np.float32], Vector]:
        """Translations, term counts, features and offsets, with the defaults filled in."""
        if not self.translations:
            return Candidates([""], np.zeros(feature_count)).arrays(feature_count)
        features = np.asarray(self.features, np.float32).reshape(-1, feature_count)
        counts = np.ones(len(features)) if self.term_counts is None else self.term_counts
        offsets = np.zeros(len(features)) if self.offsets is None else self.offsets
        return (
            self.translations,
            np.asarray(counts, np.uint32),
            features,
            np.asarray(offsets, float),
        )


class Pool:
    def __init__(self, objective: Objective, feature_count: int) -> None:
        self.objective = objective
        self.feature_count = feature_count
        self.size = 0
        self._core = _tuning.Pool(objective.metric, objective.references, feature_count)
        self._numbers: list[dict[str, int]] = [{} for _ in objective.references]
        self._scatter = np.zeros((feature_count, feature_count))
        self._lists = 0

    @property
    def translation_count(self) -> int:
        return sum(map(len, self._numbers))

    def add(self, segment: int, candidates: Candidates) -> Vector:
        """Pool what is new among them, and give the metric's statistics of the first."""
        translations, counts, features, offsets = candidates.arrays(self.feature_count)
        if not (np.isfinite(features).all() and np.isfinite(offsets).all()):
            raise Error(f"segment {segment + 1}: a feature value is not a finite number")
        numbers = self._numbers[segment]
        new = [text for text in dict.fromkeys(translations) if text not in numbers]
        numbers.update(zip(new, range(len(numbers), len(numbers) + len(new)), strict=True))
        self.size += self._core.add(
            segment,
            list(map(self.objective.prepare, new)),
            list(map(numbers.__getitem__, translations)),
            counts,
            features,
            offsets,
        )
        # Differences first, so that a constant feature has a variance of exactly 0.
        centred = (features - features[0]).astype(float)
        centred -= centred.mean(axis=0)
        self._scatter += centred.T @ centred / len(centred)
        self._lists += 1
        return self._core.statistics(segment, numbers[translations[0]]).astype(float)

    def copy(self) -> "Pool":
        twin = copy.copy(self)
        twin._core, twin._scatter = self._core.copy(), self._scatter.copy()
        twin._numbers = [dict(numbers) for numbers in self._numbers]
        return twin

    def covariance(self) -> Vector:
        """How features vary among the candidates of one segment, on average."""
        return self._scatter / max(self._lists, 1)

    def winners_at(self, weights: ArrayLike, threads: int = 1) -> Vector:
        """The statistics of the best translations under these weights, with a row for each."""
        winners = enumerate(self.at(weights, threads).winners())
        return np.array([self._core.statistics(*winner) for winner in winners], float)

    def winning_translations(self, weights: ArrayLike, threads: int = 1) -> list[str]:
        winners = zip(self._numbers, self.at(weights, threads).winners(), strict=True)
        return [list(numbers)[winner] for numbers, winner in winners]

    def at(self, weights: ArrayLike, threads: int = 1) -> _tuning.Point:
        """The pool under these weights. It is valid until the next `add`."""
        return _tuning.Point(self._core, weights, threads)
