"""Reading pairs from CSV and TSV files, as spreadsheets and scripts save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.bilingual.headings import Columns, columns_of
from jointdec.formats.bilingual.records import FUZZY, Document, Entry
from jointdec.formats.bilingual.whole_files import BOM, MAX_FILE_BYTES, decoded
from jointdec.formats.encodings import encoding_of
from jointdec.formats.lines import read_bytes

_SEPARATORS = "\t;,|"
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 1 << 18
_MOST_TITLE_ROWS = 10
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\n])"?\n')  # Excel's way to name the separator
_NUMBER = re.compile(r"[-+0-9.,: ]*")
_TSV_FIELD = re.compile(r'(?:"((?:[^"\t]|"")*+)"|([^"\t\n]*+))(?:[\t\n]|\Z)')
_NO = ("", "false", "no", "0")


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def filled(self) -> list[int]:
        return [at for at, cell in enumerate(self.cells) if cell]


def read_sheet(path: StrPath, wanted: Collection[str], *, has_tabs: bool) -> Document:
    """`wanted` has the languages that the user named, which a heading may name too."""
    data = read_bytes(path, MAX_FILE_BYTES)
    text = decoded(data, encoding_of(path, b""), path).removeprefix(BOM)
    text = re.sub("\r{1,2}\n" if "\n" in text else "\r", "\n", text).replace(f"\n{BOM}", "\n")
    if named := _SEPARATOR_LINE.match(text):
        separator, text = named[1], text[named.end() - 1 :]
    else:
        separator = "\t" if has_tabs and "\t" in text else _separator(text, wanted, path)
    rows = list(_rows(text, separator, path))
    if 2 * sum(len(row.cells) > 1 for row in rows) <= len(rows) and not _header(rows, wanted):
        raise Error(f"{name_of(path)} must have two columns, for a text and its translation")
    header, columns = _header(rows, wanted) or (None, _columns_without_header(rows, path))

    document = Document(list(columns.languages.values()))
    for row in rows:
        if header and (row.line <= header.line or row.cells == header.cells):
            continue
        if header and row.filled[-1] >= len(header.cells):
            raise _too_many_cells(row, path)
        if row.cell(columns.fuzzy).lower() not in _NO:
            document.skipped[FUZZY] += 1
            continue
        cells = enumerate(map(row.cell, columns.languages))
        texts = {at: [cell] for at, cell in cells if cell}
        document.entries.append(Entry(texts, row.line, row.cell(columns.context)))
    return document


def _rows(text: str, separator: str, path: StrPath) -> Iterator[_Row]:
    """Those that are not empty."""
    is_plain = separator == "\t" and not _is_quoted_tsv(text)
    reader = csv.reader(
        io.StringIO(text.replace("\r", " "), newline="\n"),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL,
        skipinitialspace=separator != " ",
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield _Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        advice = 'a cell that begins with " must end with one, and have each inner one doubled'
        if "limit" in str(error):
            advice = f"check that this is a table, and that {advice}"
        raise Error(f"{place(path, line)}: broken table ({error}); {advice}") from None


def _is_quoted_tsv(text: str) -> bool:
    """Whether the quotation marks are a spreadsheet's. In a script's TSV they are part of the text.

    A spreadsheet quotes each cell that has such a mark, and either all text or only what needs it.
    """
    position, has_bare_text, has_needless_marks = 0, False, False
    while position < len(text):
        if not (field := _TSV_FIELD.match(text, position)):
            return False
        position = field.end()
        has_bare_text |= not _NUMBER.fullmatch(field[2] or "")
        has_needless_marks |= bool(field[1]) and not re.search('[",;\n]', field[1])
    return not (has_bare_text and has_needless_marks)


def _separator(text: str, wanted: Collection[str], path: StrPath) -> str:
    """The one that gives a header, or else the most rows with one number of cells."""

    def fitness(separator: str) -> tuple[bool, int]:
        rows = list[_Row]()
        with suppress(Error):
            sample = text[: text.find("\n", _SAMPLE_CHARACTERS) + 1 or None]
            rows.extend(islice(_rows(sample, separator, path), _SAMPLE_ROWS))
        widths = Counter(len(row.cells) for row in rows if len(row.filled) > 1)
        return bool(_header(rows, wanted)), max(widths.values(), default=0)

    scores = {separator: fitness(separator) for separator in _SEPARATORS if separator in text}
    best = max(scores, key=scores.__getitem__, default=",")
    return best if any(scores.get(best, ())) else ","


def _header(rows: Sequence[_Row], wanted: Collection[str]) -> tuple[_Row, Columns] | None:
    """It may come after a title and notes, which fill fewer cells than it does."""
    widest = 0
    for row in rows[:_MOST_TITLE_ROWS]:
        if len(row.filled) > widest and (columns := columns_of(row.cells, wanted)):
            return row, columns
        if not row.cells[0].startswith("#"):
            widest = max(widest, len(row.filled))
    return None


def _columns_without_header(rows: Sequence[_Row], path: StrPath) -> Columns:
    """The two columns that hold text. Others may be empty, or number the rows."""
    full = [row for row in rows if len(row.filled) > 1]
    counts = Counter(
        at for row in full for at in row.filled if not _NUMBER.fullmatch(row.cells[at])
    )
    usual = sorted(at for at, count in counts.items() if 2 * count > len(full))
    if len(usual) < 2:
        usual = sorted({at for row in full for at in row.filled})
    if len(usual) < 2:
        raise Error(f"{name_of(path)} has no row with both a text and its translation")
    if len(usual) > 2:
        raise Error(
            f"{name_of(path)} has {len(usual)} columns of text; add a first row that names two of"
            " them, as source and target or by their languages, such as en and de"
        )
    for row in full:
        if any(at > usual[-1] and at in counts for at in row.filled):
            raise _too_many_cells(row, path)
    return Columns(dict.fromkeys(usual))


def _too_many_cells(row: _Row, path: StrPath) -> Error:
    return Error(
        f"{place(path, row.line)}: this row has more cells than the table has columns; put"
        " quotation marks around a cell that holds the separator, or name the columns in a header"
    )
