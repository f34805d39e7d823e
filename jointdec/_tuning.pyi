from collections.abc import Sequence
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike, NDArray

class Metric(Enum):
    bleu = 0
    chrf = 1

def metric_score(metric: Metric, statistics: ArrayLike, /) -> float: ...

class Pool:
    def __init__(
        self, metric: Metric, references: Sequence[Sequence[str]], feature_count: int, /
    ) -> None: ...
    def add(
        self,
        segment: int,
        new_texts: Sequence[str],
        translations: Sequence[int],
        term_counts: ArrayLike,
        features: ArrayLike,
        offsets: ArrayLike,
        /,
    ) -> int: ...
    def statistics(self, segment: int, translation: int, /) -> NDArray[np.int32]: ...

class Point:
    def __init__(self, pool: Pool, weights: ArrayLike, threads: int, /) -> None: ...
    def move_to(self, weights: ArrayLike, /) -> None: ...
    def winners(self) -> list[int]: ...
    def score(self) -> float: ...
    def profile(
        self, direction: ArrayLike, low: float, high: float, /
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]: ...
    def expect(self, sharpness: float, /) -> NDArray[np.float64]: ...
    def gradient(self, gains: ArrayLike, sharpness: float, /) -> NDArray[np.float64]: ...

def line_envelope(
    lines: Sequence[tuple[float, float]], low: float, high: float, /
) -> list[tuple[float, int]]: ...
def curve_envelope(
    curves: Sequence[Sequence[tuple[float, float]]], low: float, high: float, /
) -> list[tuple[float, int]]: ...
