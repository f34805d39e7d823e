"""TOML files."""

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


def check_keys(what: str, table: object, known: Collection[str]) -> None:
    if not isinstance(table, dict):
        raise Error(f"{what} must be a table")
    for key in table:
        if key not in known:
            raise Error(f"{what} has an unknown key {key!r}; its keys are {', '.join(known)}")
