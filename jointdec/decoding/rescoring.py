"""Features that a program gives as functions. They rescore a segment's finished translations."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import TypeAlias

from jointdec.base.errors import Error
from jointdec.results.translation import Translation
from jointdec.store.weights import Weights

Function: TypeAlias = Callable[[list[Translation]], Iterable[float]]
"""Gives a value for each of the translations of one segment."""

CANDIDATES = 50  # how many translations the functions see
PREFIX = "python."  # keeps the functions' weights apart from the system's own


def check_functions(functions: object) -> None:
    if not isinstance(functions, Mapping) or not all(map(callable, functions.values())):
        raise Error("features must be a mapping from names to functions")
    for name in functions:
        if not (isinstance(name, str) and re.fullmatch("[A-Za-z][A-Za-z0-9_-]*", name)):
            raise Error(f"a feature's name is a letter and then letters, digits, _ or -: {name!r}")


def rescore(
    result: Translation, functions: Mapping[str, Function], weights: Weights, nbest: int
) -> Translation:
    """The result with the functions' values, and with the `nbest` entries that are then best."""
    entries = result.nbest
    columns = {name: _values(name, function, entries) for name, function in functions.items()}
    rescored: list[Translation] = []
    for entry, *row in zip(entries, *columns.values(), strict=True):
        values = dict(zip(columns, row, strict=True))
        gain = sum(weights.get(name, 0.0) * value for name, value in values.items())
        rescored.append(replace(entry, score=entry.score + gain, features=entry.features | values))
    rescored.sort(key=lambda entry: (not entry.recalled, -entry.score))
    return replace(
        rescored[0],
        nbest=rescored[:nbest],
        _parse_failed=result._parse_failed,
        _unknown_words=result._unknown_words,
        _terms=result._terms,
    )


def _values(name: str, function: Function, entries: list[Translation]) -> list[float]:
    given = function(list(entries))
    values = list(given) if isinstance(given, Iterable) else []
    if len(values) != len(entries) or not all(map(_is_finite, values)):
        raise Error(
            f"the feature {name.removeprefix(PREFIX)} must give a finite number for each of the"
            f" {len(entries)} translations in its list"
        )
    return list(map(float, values))


def _is_finite(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)
