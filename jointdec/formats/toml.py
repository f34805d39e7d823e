"""TOML files."""

import tomllib
from collections.abc import Collection, Iterable
from typing import Any

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, name_of
from jointdec.formats.lines import read_lines


def read_toml(path: StrPath) -> dict[str, Any]:
    return parse_toml(read_lines(path), path)


def parse_toml(lines: Iterable[str], path: StrPath) -> dict[str, Any]:
    text = "".join(f"{line}\n" for line in lines)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # endless digits and brackets raise these
        raise Error(f"{name_of(path)}: not valid TOML: {error}") from None


def check_keys(what: str, table: object, known: Collection[str]) -> None:
    if not isinstance(table, dict):
        raise Error(f"{what} must be a table")
    for key in table:
        if key not in known:
            raise Error(f"{what} has an unknown key {key!r}; its keys are {', '.join(known)}")
