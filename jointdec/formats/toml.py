"""TOML files."""

import re
import tomllib
from collections.abc import Collection, Iterable
from typing import Any

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, name_of
from jointdec.formats.lines import read_lines

# What people type and editors insert, of which TOML's own messages name only the place.
_SLIPS = {
    "[“”„‘’]": "write straight quotation marks",
    "[\xa0\u2000-\u200b\u202f\u3000]": "replace the no-break or wide space with a plain one",
    "[−–]": "write a minus as -",
    r"\\": "write / in paths, since a backslash begins an escape",
    r"=[ \t]*[-+]?[0-9]+,[0-9]": "write numbers with a decimal point, not a comma",
    r"=[ \t]*[-+]?(\.[0-9]|[0-9]+\.(?![0-9]))": "write a digit on each side of a decimal point",
    r"^[^=[]+$": "write each line as NAME = VALUE",
    r"=[ \t]*(?!true|false)[A-Za-z]": "put text in quotation marks",
}


def read_toml(path: StrPath) -> dict[str, Any]:
    return parse_toml(read_lines(path), path)


def parse_toml(lines: Iterable[str], path: StrPath) -> dict[str, Any]:
    lines = list(lines)
    try:
        return tomllib.loads("\n".join(lines) + "\n")
    except (ValueError, RecursionError) as error:  # also of endless digits or brackets
        number = re.search(r"\(at line ([0-9]+), column [0-9]+\)$", str(error))
        line = lines[int(number[1]) - 1] if number else ""
        advice = next((f"; {fix}" for slip, fix in _SLIPS.items() if re.search(slip, line)), "")
        raise Error(f"{name_of(path)}: not valid TOML: {error}{advice}") from None


def check_keys(what: str, table: object, known: Collection[str]) -> None:
    if not isinstance(table, dict):
        raise Error(f"{what} must be a table")
    for key in table:
        if key not in known:
            raise Error(f"{what} has an unknown key {key!r}; its keys are {', '.join(known)}")
