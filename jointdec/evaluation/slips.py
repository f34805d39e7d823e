"""Finding where the lines of two parallel files slip out of step.

Each source line is compared with the target lines around its own: in length, in digits and
punctuation, and in runs of letters that the two files share, as names and related words do. A
Viterbi search then finds the offset that fits best in each stretch, and pays for each change.
"""

import unicodedata
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]
_Codes = NDArray[np.uint32]
_Bits = NDArray[np.uint16]

_FEWEST_LINES = 20
_NEAR = 6  # All offsets up to this size are tried.
_FAR_OFFSETS = 3  # Of the larger ones, only this many are: those at which the lengths fit best.
_STRANGERS = 6  # Distant lines show how well a line fits by chance.
_BLOCK = 5  # The offset can change after this many lines.
_CHUNK = 10_000  # The characters of this many lines are in memory at once.

# These are in units of the spread of one line's fits. Pairs that belong together gain 1 to 3.
_SLIP_COST = 0.4  # for each line at another offset than 0
_CHANGE_COST = 20.0
_STARTING_COST = 15.0  # for another offset than 0 in the first line
_UNPAIRED_FIT = 0.2  # for each line that is taken to have no partner
_FEWEST_UNPAIRED = 200

_HASH_BITS = 18
_BIT_COUNTS = (
    np.unpackbits(np.arange(1 << 16, dtype=np.uint16).view(np.uint8))
    .reshape(-1, 16)
    .sum(1, np.uint8)
)


class Slip(NamedTuple):
    """Source lines `first` to `last`, counted from 1, fit the target lines `offset` further on.

    An offset of None means that they fit neither their own target lines nor any others.
    """

    first: int
    last: int
    offset: int | None

    def describe(self, source: str, target: str, total: int) -> str:
        """A message for the user. `source` and `target` name two files of `total` lines."""
        start = "the start" if self.first == 1 else f"about line {self.first:,}"
        end = "the end" if self.last == total else f"about line {self.last:,}"
        if self.offset is None:
            return f"{source} and {target} do not look like translations from {start} to {end}"
        line = (self.first + self.last) // 2 if self.last - self.first < 40 else self.first + 20
        return (
            f"{source} and {target} are out of step from {start} to {end}: for example, line"
            f" {line:,} of the first seems to belong with line {line + self.offset:,} of the second"
        )


def find_slips(source: Sequence[str], target: Sequence[str]) -> list[Slip]:
    """The stretches in which lines with the same number do not belong together."""
    total = len(source)
    if total < _FEWEST_LINES:
        return []
    lengths = _standard_lengths(source), _standard_lengths(target)
    offsets = [0, *range(-_NEAR, 0), *range(1, _NEAR + 1), *_far_offsets(*lengths)]
    strangers = [total * k // (_STRANGERS + 1) for k in range(1, _STRANGERS + 1)]
    fits = _fits(source, target, lengths, [*offsets, *strangers])[: len(offsets)]
    fits[1:] -= _SLIP_COST
    fits = np.vstack([fits, np.full(total, _UNPAIRED_FIT, np.float32)])
    states = _best_path(np.add.reduceat(fits, np.arange(0, total, _BLOCK), axis=1).T)
    slips, first = [], 1
    for state, blocks in groupby(states):
        last = min(first - 1 + _BLOCK * len(list(blocks)), total)
        if 0 < state < len(offsets):
            slips.append(Slip(first, last, offsets[state]))
        elif state and last - first >= _FEWEST_UNPAIRED:
            slips.append(Slip(first, last, None))
        first = last + 1
    return slips


def _standard_lengths(lines: Sequence[str]) -> _Floats:
    lengths = np.log1p(np.fromiter(map(len, lines), np.float32, len(lines)))
    return np.asarray((lengths - lengths.mean()) / (lengths.std() + 1e-3), np.float32)


def _far_offsets(source: _Floats, target: _Floats) -> list[int]:
    # Differences between neighbours take out the slow changes from one text to the next.
    size, reach = 1 << (2 * len(source)).bit_length(), len(source) // 4
    spectra = [np.fft.rfft(np.diff(lengths), size) for lengths in (source, target)]
    correlations = np.fft.irfft(spectra[0].conj() * spectra[1], size)
    offsets = np.r_[-reach:-_NEAR, _NEAR + 1 : reach + 1]
    return [int(each) for each in offsets[np.argsort(-correlations[offsets])[:_FAR_OFFSETS]]]


def _fits(
    source: Sequence[str],
    target: Sequence[str],
    lengths: tuple[_Floats, _Floats],
    offsets: list[int],
) -> _Floats:
    """For each offset and source line, how much better than usual the target line there fits."""

    def by_length(offset: int) -> _Floats:
        gaps = np.abs(lengths[0] - np.roll(lengths[1], -offset))
        return np.asarray(-np.log(gaps + 0.15), np.float32)

    fits = np.zeros((len(offsets), len(source)), np.float32)
    chunks = [
        _features(source[start : start + _CHUNK], target[start : start + _CHUNK])
        for start in range(0, len(source), _CHUNK)
    ]
    sets = [np.concatenate(parts, axis=1) for parts in zip(*chunks, strict=True)]
    for measure in (by_length, _overlap(*sets[:2]), _overlap(*sets[2:])):
        values = np.array(list(map(measure, offsets)))
        values -= values.mean(axis=0)
        fits += values / (values.std() + 0.02)
    spreads = fits.std(axis=0)
    fits /= spreads + 1e-3
    # A line that fits all others equally, as a blank one does, is no sign of a fault.
    fits[:, spreads < 1e-2] = _SLIP_COST
    return fits


def _overlap(source: _Bits, target: _Bits) -> Callable[[int], _Floats]:
    """For an offset, the share of their features that each two lines have in common."""

    def count(bits: _Bits) -> _Floats:
        return np.asarray(_BIT_COUNTS.take(bits).sum(axis=0, dtype=np.uint16), np.float32)

    source_counts, target_counts = count(source), count(target)

    def at(offset: int) -> _Floats:
        common = count(source & np.roll(target, -offset, axis=1))
        either = source_counts + np.roll(target_counts, -offset) - common
        return np.asarray(common / (either + 1), np.float32)

    return at


def _features(source: Sequence[str], target: Sequence[str]) -> list[_Bits]:
    """The marks of the source and of the target lines, and then the runs of letters of each."""
    sides = [_codes(lines) for lines in (source, target)]
    hashes = [_run_hashes(codes) for codes, _ in sides]
    counts = [np.bincount(each, minlength=1 << _HASH_BITS) for each in hashes]
    # What is carried over from one language to the other is about as frequent in both.
    is_shared = np.maximum(*counts) <= 2 * np.minimum(*counts)
    marks, runs = [], []
    for (codes, lines), own in zip(sides, hashes, strict=True):
        mark_of = np.zeros(int(codes.max()) + 1, np.uint8)
        seen = np.flatnonzero(np.bincount(codes))
        mark_of[seen] = [_mark(chr(code)) for code in seen]
        found = np.flatnonzero(mark_of.take(codes))
        marks.append(_bit_sets(len(source), 64, lines[found], mark_of[codes[found]]))
        found = np.flatnonzero(is_shared.take(own))
        runs.append(_bit_sets(len(source), 256, lines[found + 1], own[found]))
    return [*marks, *runs]


def _codes(lines: Sequence[str]) -> tuple[_Codes, _Codes]:
    """The code points of all lines, with a space around each, and the line that each belongs to."""
    padded = [f" {line.lower()} " for line in lines]
    codes = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), np.uint32)
    return codes, np.repeat(np.arange(len(lines), dtype=np.uint32), list(map(len, padded)))


def _run_hashes(codes: _Codes) -> _Codes:
    """A hash of each four characters in a row."""
    hashes = np.zeros(max(len(codes) - 3, 0), np.uint32)
    for start in range(4):
        hashes += codes[start : start + len(hashes)]
        hashes *= np.uint32(0x9E3779B1)
    return hashes >> np.uint32(32 - _HASH_BITS)


def _mark(character: str) -> int:
    """A number below 64 for a digit or punctuation mark, the same in all scripts. Else it is 0."""
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if category == "Nd":
        return 1 + unicodedata.digit(character)
    if category[0] not in "PS":
        return 0
    kinds = ["FULL STOP", "COMMA", "QUESTION", "EXCLAMATION", "SEMICOLON", "COLON", "QUOT", "PAREN"]
    return next((n for n, kind in enumerate(kinds, 11) if kind in name), 20 + ord(character) % 44)


def _bit_sets(
    count: int, width: int, lines: _Codes, features: NDArray[np.unsignedinteger]
) -> _Bits:
    """A column of `width` bits for each of `count` lines, in which its features are set."""
    table = np.zeros((count, width), bool)
    table[lines, features % width] = True
    return np.ascontiguousarray(np.packbits(table, axis=1).view(np.uint16).T)


def _best_path(fits: _Floats) -> list[int]:
    """The best state for each row of `fits`, where the path pays for each change of state."""
    totals = np.full(fits.shape[1], -_STARTING_COST)
    totals[0] = 0
    steps = []
    for row in fits:
        leader = int(totals.argmax())
        changed = totals[leader] - _CHANGE_COST
        steps.append((leader, totals >= changed))
        totals = np.maximum(totals, changed) + row
    path = [int(totals.argmax())]
    for leader, stays in reversed(steps[1:]):
        path.append(path[-1] if stays[path[-1]] else leader)
    return path[::-1]
