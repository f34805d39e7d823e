"""The layouts of other toolkits' configuration and weight files."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from jointdec.base.errors import Error
from jointdec.base.paths import place
from jointdec.formats.lines import read_lines, split_words

# A line's place, for messages, and its text.
Line = tuple[str, str]


class Settings:
    """Named lists of values. Reading one removes it, so that what is left can be reported."""

    def __init__(self, pairs: Iterable[tuple[str, Line | None]] = ()) -> None:
        self._values: dict[str, list[Line]] = {}
        for name, value in pairs:
            self._values.setdefault(name, []).extend([value] if value else [])

    def lines(self, name: str) -> list[Line]:
        return self._values.pop(name, [])

    def text(self, name: str, default: str = "") -> str:
        return next((text for _, text in reversed(self.lines(name))), default)

    def flag(self, name: str) -> bool:
        return self.text(name).lower() in ("true", "yes", "on", "1")

    def integers(self, name: str) -> list[int]:
        return [integer(where, word) for where, text in self.lines(name) for word in text.split()]

    def is_present(self, name: str) -> bool:
        """Whether the setting is there at all, whatever its value."""
        return self._values.pop(name, None) is not None

    def discard(self, *names: str, only: str | None = None) -> None:
        """Remove settings that change nothing, or with `only` those that have this value."""
        for name in names:
            if only is None or self.rest().get(name, "").lower() == only.lower():
                self.lines(name)

    def rest(self) -> dict[str, str]:
        return {name: " ".join(text for _, text in lines) for name, lines in self._values.items()}


def content_lines(path: Path) -> Iterator[Line]:
    """The lines of a file, without blank lines and comments."""
    for number, line in enumerate(read_lines(path), 1):
        if text := re.split(r"(?:^|[ \t])#", line)[0].strip(" \t"):
            yield place(path, number), text


def read_sections(lines: Iterable[Line]) -> Settings:
    """Moses's and Travatar's layout: `[name]`, and then a value on each line."""
    pairs: list[tuple[str, Line | None]] = []
    for where, text in lines:
        if heading := re.fullmatch(r"\[([^\]]+)\]", text):
            pairs.append((heading[1].strip(), None))
        elif pairs:
            pairs.append((pairs[-1][0], (where, text)))
        else:
            raise Error(f"{where}: expected the name of a section, in square brackets")
    return Settings(pairs)


def assignment(where: str, text: str) -> tuple[str, Line]:
    name, equals, value = text.partition("=")
    if not equals or not name:
        raise Error(f"{where}: expected NAME=VALUE, not {text!r}")
    return name.strip(), (where, value.strip())


def read_weight_lines(lines: Iterable[Line]) -> dict[str, float]:
    """`name value` or `name=value`. Moses's `name= a b` gives `name`, and `name#2` for b."""
    weights = {}
    for where, text in lines:
        name, *values = split_words(text)
        if not values:
            name, _, *values = name.rpartition("=")
        if not name:
            raise Error(f"{where}: expected a feature's name and its weight, not {text!r}")
        for index, value in enumerate(values[1:] if values[0] == "=" else values):
            weights[nth_weight(name.removesuffix("="), index)] = number(where, value)
    return weights


def is_unnamed(feature: str) -> bool:
    """Whether the name is f0, f1 or the like, which we give to a table's unnamed values."""
    return feature[0] == "f" and feature[1:].isdecimal()


def nth_weight(name: str, index: int) -> str:
    return f"{name}#{index + 1}" if index else name


def number(where: str, text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise Error(f"{where}: {text!r} is not a finite number")


def integer(where: str, text: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,9}", text):
        raise Error(f"{where}: {text!r} is not a whole number of at most 9 digits")
    return int(text)
