"""Keeping the output as long as the optimiser meant it to be.

New weights let in rules that no list has shown, and those mostly add or drop words. A step that is
good in all else then fails on its length alone, which a small sample is enough to measure.
"""

from collections.abc import Callable, Sequence

from jointdec.formats.lines import split_words
from jointdec.tuning.decoding import DevelopmentDecoder
from jointdec.tuning.objective import Vector

_SAMPLE_SEGMENTS = 150
_NEAR_ENOUGH = 0.01  # as a share of the length
_FIRST_STEP, _LONGEST_STEP = 0.06, 0.25  # of the weight `words`


def with_expected_length(
    decoder: DevelopmentDecoder, weights: Vector, expected: Sequence[str]
) -> Vector:
    """The weights, with a `words` under which a search writes as much as `expected` has."""
    sample = range(0, len(expected), max(1, len(expected) // _SAMPLE_SEGMENTS))
    wanted = _length([expected[number] for number in sample]) or 1
    words = decoder.vector({"words": 1.0})

    def excess(change: float) -> float:
        return _length(decoder.best_of(weights + change * words, sample)) / wanted - 1

    return weights + words * secant_step(excess, _NEAR_ENOUGH, _FIRST_STEP, _LONGEST_STEP)


def secant_step(
    excess: Callable[[float], float], near_enough: float, first_step: float, longest_step: float
) -> float:
    """The change of the weight `words` that brings the output's excess length to 0.

    The length is nearly linear in that weight, so one step of the secant method is enough.
    """
    if abs(first := excess(0.0)) <= near_enough:
        return 0.0
    step = -first_step if first > 0 else first_step
    slope = (excess(step) - first) / step
    return max(-longest_step, min(-first / slope, longest_step)) if slope > 0 else 0.0


def _length(translations: Sequence[str]) -> int:
    return sum(len(split_words(each)) for each in translations)
