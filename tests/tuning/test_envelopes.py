import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jointdec._tuning import curve_envelope, line_envelope

# Small integers make ties, parallels and triple crossings common.
numbers = st.integers(-4, 4).map(float) | st.floats(-4, 4, width=32)
lines = st.tuples(numbers, numbers)
GRID = np.linspace(-3, 3, 3001)


def values(curve, x):
    return np.logaddexp.reduce([slope * x + intercept for slope, intercept in curve])


def assert_is_envelope(pieces, curves):
    begins, winners = map(np.array, zip(*pieces, strict=True))
    assert begins[0] == -3 and begins[-1] < 3 and (np.diff(begins) > 0).all()
    table = np.array([values(curve, GRID) for curve in curves])
    claimed = winners[np.searchsorted(begins, GRID, side="right") - 1]
    np.testing.assert_allclose(table[claimed, range(len(GRID))], table.max(axis=0), atol=1e-7)


def ochs_envelope(lines, low, high):
    """Sort by slope, and drop each line that the next one overtakes before it gets to lead."""
    hull = []
    for index in sorted(range(len(lines)), key=lambda index: lines[index]):
        begin = -math.inf
        while hull:
            (a, b), (c, d) = lines[hull[-1][1]], lines[index]
            begin = (b - d) / (c - a)
            if begin > hull[-1][0]:
                break
            hull.pop()
        hull.append((begin, index))
    first = [index for begin, index in hull if begin <= low][-1]
    return [(low, first)] + [piece for piece in hull if low < piece[0] < high]


@given(st.lists(lines, min_size=1, max_size=30))
def test_lines_agree_with_a_grid(lines):
    assert_is_envelope(line_envelope(lines, -3, 3), [[line] for line in lines])


@given(st.lists(st.lists(lines, min_size=1, max_size=5), min_size=1, max_size=12))
def test_curves_agree_with_a_grid(curves):
    assert_is_envelope(curve_envelope(curves, -3, 3), curves)


def test_tangled_curves_agree_with_a_grid():
    random = np.random.default_rng(0)
    comebacks = 0
    for _ in range(200):
        shape = random.normal(size=(4, 2)) * 2
        curves = (shape + random.normal(size=(8, 4, 2)) * random.choice([1e-3, 0.1, 1])).tolist()
        pieces = curve_envelope(curves, -3, 3)
        assert_is_envelope(pieces, curves)
        comebacks += len({winner for _, winner in pieces}) < len(pieces)
    assert comebacks > 20


@pytest.mark.parametrize("seed", range(20))
def test_curves_of_one_term_are_ochs_lines(seed):
    lines = np.random.default_rng(seed).normal(size=(100, 2)).tolist()
    expected = ochs_envelope(lines, -3, 3)
    np.testing.assert_allclose(line_envelope(lines, -3, 3), expected, atol=1e-12)
    np.testing.assert_allclose(curve_envelope([[x] for x in lines], -3, 3), expected, atol=1e-8)


@pytest.mark.parametrize("reach", [1, 5, 1000])
def test_two_curves_cross_twice(reach):
    """e^(2x) + 2 against 3e^x."""
    pieces = curve_envelope([[(2, 0), (0, math.log(2))], [(1, math.log(3))]], -reach, reach)
    np.testing.assert_allclose(pieces, [(-reach, 0), (0, 1), (math.log(2), 0)], atol=1e-6)


def test_a_brief_lead_is_found():
    """(e^x - 1)(e^x - 1.002) is negative only between 0 and ln 1.002."""
    pieces = curve_envelope([[(2, 0), (0, math.log(1.002))], [(1, math.log(2.002))]], -10, 10)
    np.testing.assert_allclose(pieces, [(-10, 0), (0, 1), (math.log(1.002), 0)], atol=1e-5)


def test_the_first_of_equals_wins():
    assert line_envelope([(1, 0), (1, 0), (-1, 0), (-1, 0)], -1, 1) == [(-1, 2), (0, 0)]
    assert curve_envelope([[(1, 0), (-1, 0)]] * 3, -1, 1) == [(-1, 0)]
