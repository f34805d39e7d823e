from collections.abc import Sequence
from enum import Enum
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jointdec._core import Decoder, Request, Source, Stop

# translations, features, term counts, offsets
_Candidates: TypeAlias = tuple[
    list[str], NDArray[np.float32], NDArray[np.uint32], NDArray[np.float64]
]

def sum_candidates(decoder: Decoder, source: Source, count: int, stop: Stop, /) -> _Candidates: ...
def search_candidates(
    decoder: Decoder, source: Source, count: int, kept_edges: int, stop: Stop, /
) -> tuple[_Candidates, bytes]: ...
def kept_candidates(
    stored: bytes, weights: ArrayLike, count: int, stop: Stop, /
) -> _Candidates: ...

class Forest:
    def __init__(self, decoder: Decoder, source: Source, stop: Stop, /) -> None: ...
    def nbest(self, count: int, stop: Stop, /) -> _Candidates: ...
    def envelope(
        self, weights: ArrayLike, direction: ArrayLike, low: float, high: float, stop: Stop, /
    ) -> _Candidates: ...

class Metric(Enum):
    bleu = 0
    chrf = 1
    bleu_chrf = 2
    accuracy = 3
    cer = 4

def segment_statistics(
    metric: Metric, references: Sequence[str], hypothesis: str, /
) -> list[int]: ...
def reported_score(metric: Metric, statistics: ArrayLike, /) -> float: ...
def smooth_score(metric: Metric, statistics: ArrayLike, /) -> float: ...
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
    def copy(self) -> Pool: ...
    def statistics(self, segment: int, translation: int, /) -> NDArray[np.int32]: ...

class Point:
    def __init__(self, pool: Pool, weights: ArrayLike, threads: int, /) -> None: ...
    def move_to(self, weights: ArrayLike, /) -> None: ...
    @property
    def segment_count(self) -> int: ...
    def winners(self) -> list[int]: ...
    def score(self) -> float: ...
    def profile(
        self, direction: ArrayLike, low: float, high: float, /
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]: ...
    def expect(self, sharpness: float, /) -> NDArray[np.float64]: ...
    def gradient(self, gains: ArrayLike, sharpness: float, /) -> NDArray[np.float64]: ...

# translations, scores, names, sizes, ids, values
def sparse_candidates(
    decoder: Decoder, source: Source, request: Request, stop: Stop, /
) -> tuple[
    list[str],
    NDArray[np.float64],
    list[str],
    NDArray[np.uint32],
    NDArray[np.uint32],
    NDArray[np.float32],
]: ...

class SparseLists:
    def __init__(self, metric: Metric, feature_count: int, threads: int, /) -> None: ...
    def add(
        self,
        references: Sequence[str],
        texts: Sequence[str],
        offsets: ArrayLike,
        sizes: ArrayLike,
        ids: ArrayLike,
        values: ArrayLike,
        /,
    ) -> None: ...
    def expect(
        self, weights: ArrayLike, sharpness: float, segments: ArrayLike, /
    ) -> NDArray[np.float64]: ...
    def gradient(self, gains: ArrayLike, /) -> NDArray[np.float64]: ...

def line_envelope(
    lines: Sequence[tuple[float, float]], low: float, high: float, /
) -> list[tuple[float, int]]: ...
def curve_envelope(
    curves: Sequence[Sequence[tuple[float, float]]], low: float, high: float, /
) -> list[tuple[float, int]]: ...
