from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from jointdec._core import LanguageModel

MAX_SYSTEMS: int
MAX_WORDS: int
SHARED_FEATURES: list[str]
SYSTEM_FEATURES: list[str]

class Batch:
    def __init__(
        self, segments: Sequence[Sequence[Sequence[str]]], first: int, threads: int, /
    ) -> None: ...
    def decode(
        self,
        weights: Sequence[float],
        lm: LanguageModel | None,
        beam: int,
        nbest: int,
        threads: int,
        /,
    ) -> list[tuple[list[str], NDArray[np.float64]]]: ...
    def networks(self, index: int, /) -> list[tuple[list[dict[str, list[float]]], float]]:
        """Each network's slots, as the votes for each word ("" is the null), and its edits."""
