"""Paths as users give them, and as messages name them."""

import os
from collections.abc import Iterable

StrPath = str | os.PathLike[str]

STDIN = "-"


def as_paths(given: StrPath | Iterable[StrPath]) -> list[StrPath]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def name_of(path: StrPath) -> str:
    """How a message names a file, whose name need not be UTF-8."""
    return "standard input" if path == STDIN else os.fsencode(path).decode(errors="replace")


def place(path: StrPath, line_number: int) -> str:
    """How a message names a line."""
    return f"{name_of(path)}, line {line_number}"
