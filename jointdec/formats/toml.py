"""TOML files, and checks of the values in them."""

import tomllib
from collections.abc import Collection, Iterable
from typing import Any

from jointdec.errors import Error
from jointdec.formats.lines import StrPath, name_of, read_lines


def read_toml(path: StrPath) -> dict[str, Any]:
    return parse_toml(read_lines(path), path)


def parse_toml(lines: Iterable[str], path: StrPath) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(lines) + "\n")
    except (ValueError, RecursionError) as error:  # also of endless digits or brackets
        raise Error(f"{name_of(path)}: not valid TOML: {error}") from None


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise Error(f"{what} must be one of {', '.join(choices)}, not {value!r}")


def check_count(what: str, value: object, least: int, most: int = 2**31 - 1) -> None:
    # NumPy's integers are no ints, but they have __index__.
    number = None if isinstance(value, bool) else getattr(value, "__index__", lambda: None)()
    if number is None or not least <= number <= most:
        raise Error(f"{what} must be a whole number from {least} to {most:,}, not {value!r}")


def check_keys(what: str, table: object, known: Collection[str]) -> None:
    if not isinstance(table, dict):
        raise Error(f"{what} must be a table")
    for key in table:
        if key not in known:
            raise Error(f"{what} has an unknown key {key!r}; its keys are {', '.join(known)}")
