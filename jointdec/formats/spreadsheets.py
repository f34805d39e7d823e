"""The marks that a spreadsheet leaves in text that it saves."""

import re
from collections.abc import Sequence

LINES_TO_JUDGE = 200
_LEAST_SIGNS = 3  # fewer lines may have a mark by chance


def unquoted(cell: str) -> str:
    """Undoes a spreadsheet's quoting. Other quotation marks are text."""
    quoted = re.fullmatch('"((?:[^"]|"")+)"', cell.strip(" "))
    return quoted[1].replace('""', '"') if quoted else cell


def sign_of_one_column(lines: Sequence[str]) -> str | None:
    """What shows that these first lines of a file are a spreadsheet's rows, if anything does.

    Commas and quotation marks are words too, so a reader can only warn, and never undo.
    """
    rows = [line for line in lines if line.strip(" \t")]
    is_enough = len(rows) >= _LEAST_SIGNS
    for separator in ",;":
        # In tokenised text a space comes first.
        if is_enough and all(re.search(f"(?<! ){separator}$", row) for row in rows):
            return f"every line ends with {separator!r}"
    cells = [row.rstrip("\t") for row in rows]
    quoted = [unquoted(cell) for cell in cells if unquoted(cell) != cell]
    plain = "".join(cell for cell in cells if unquoted(cell) == cell)
    if is_enough and not plain:
        return "every line is in quotation marks"
    if '"' not in plain and any('"' in text for text in quoted):
        return "quotation marks are doubled inside quoted lines"
    for separator in ",;":
        is_the_cause = separator not in plain and all(separator in text for text in quoted)
        if is_the_cause and '"' not in plain and len(quoted) >= _LEAST_SIGNS:
            return f"every line with {separator!r} is in quotation marks"
    return None
