"""Reading a glossary from a mapping, or from a file as editors and spreadsheets save it."""

import re
import warnings
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import TypeAlias

from jointdec import _core
from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.languages import language_code
from jointdec.formats.lines import bytes_to_compare, read_lines, split_words
from jointdec.text.languages import code_of_name

GlossaryLike: TypeAlias = StrPath | Mapping[str, str | Sequence[str]]
Entries: TypeAlias = tuple[tuple[str, str], ...]  # a term, and one translation of it

_SOURCE_HEADING = re.compile(r"(source|src|original)([ _]?(term|text))?|term", re.IGNORECASE)
_TARGET_HEADING = re.compile(r"(target|trg|tgt)([ _]?(term|text))?|translation", re.IGNORECASE)
_CODE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z]{2,4})?")
# A server gives the same glossary with every call. Comparing it is far quicker than reading it.
_recent = deque[tuple[object, Entries]](maxlen=8)


def read_glossary(given: GlossaryLike) -> Entries:
    """The same contents give the same object, which a plan can compare at once."""
    contents: object = None
    if isinstance(given, Mapping):
        contents = given
    elif not isinstance(given, str | PathLike):
        raise Error(f"a glossary must be a file or a mapping, not {type(given).__name__}")
    elif (stored := bytes_to_compare(given)) is not None:
        contents = stored, getattr(given, "encoding", None)
    for known, entries in list(_recent):
        if known == contents:
            return entries
    if isinstance(given, Mapping):
        contents = {t: texts[:] if isinstance(texts, list) else texts for t, texts in given.items()}
        entries = tuple(
            _entry([term, text], f"the glossary's term {term!r}")
            for term, texts in given.items()
            for text in (texts if isinstance(texts, list | tuple) and texts else [texts])
        )
    elif not (entries := tuple(_rows(given))):
        warnings.warn(f"{name_of(given)} has no terms", JointdecWarning, stacklevel=2)
    if entries and contents:
        _recent.append((contents, entries))
    return entries


def is_language_header(entry: tuple[str, str], source: str | None, target: str | None) -> bool:
    """Whether a first row only names the system's two languages by their codes."""
    codes = [language_code(cell) for cell in entry if _CODE.fullmatch(cell)]
    return codes == [source, target]


def _rows(path: StrPath) -> Iterator[tuple[str, str]]:
    """Columns after the second are notes."""
    lines = list(read_lines(path))
    separator, is_first, is_reversed = _separator(lines), True, False
    rest = enumerate(lines, 1)
    for number, line in rest:
        cells = [cell.strip() for cell in _cells(line, separator)]
        # A note may have line breaks, inside quotation marks.
        if any(cell.startswith('"') for cell in cells[2:]) and line.count('"') % 2:
            next((text for _, text in rest if text.count('"') % 2), None)
        filled = list(filter(None, cells))
        if not filled or (line.startswith("#") and (len(filled) == 1 or line[1:2] == " ")):
            continue
        where = place(path, number)
        # Two entries with empty cells between them are columns lined up with tabs.
        fields = filled if len(filled) == 2 and (separator == "\t" or not cells[0]) else cells[:2]
        if len(fields) < 2 or not all(fields):
            name = {"\t": "tab", ",": "comma", ";": "semicolon"}[separator]
            raise Error(f"{where}: give a term, a {name} and its translation, not only one of them")
        if is_first and _is_header(*fields):
            is_reversed = bool(_TARGET_HEADING.fullmatch(fields[0]))
        else:
            yield _entry(fields[::-1] if is_reversed else fields, where)
        is_first = False


def _separator(lines: Sequence[str]) -> str:
    """A tab if the file has one. Otherwise whichever of ; and , makes columns of more rows."""
    rows = [line for line in lines if line.strip() and not line.startswith("#")]
    if any("\t" in row.strip() for row in rows):
        return "\t"
    split = {sign: sum(len(_cells(row, sign)) > 1 for row in rows) for sign in "\t;,"}
    return max(split, key=split.__getitem__)


def _cells(line: str, separator: str) -> list[str]:
    import csv

    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:  # No spreadsheet wrote these quotation marks, so they are text.
        return line.split(separator)


def _is_header(left: str, right: str) -> bool:
    """The names of two different languages are a header too, since neither translates the other."""
    codes = {code_of_name(left), code_of_name(right)}
    return (len(codes) == 2 and None not in codes) or any(
        _SOURCE_HEADING.fullmatch(source) and _TARGET_HEADING.fullmatch(target)
        for source, target in ((left, right), (right, left))
    )


def _entry(fields: Sequence[object], where: str) -> tuple[str, str]:
    sides = []
    for field in fields:
        if not isinstance(field, str) or not field.strip() or "\n" in field:
            raise Error(f"{where}: a term and its translation must each be a line of text")
        if len(field) > _core.MAX_RULE_SYMBOLS:
            raise Error(f"{where}: longer than the limit of {_core.MAX_RULE_SYMBOLS} characters")
        if any("\ud800" <= character <= "\udfff" for character in field if not field.isascii()):
            raise Error(f"{where}: not Unicode text")
        sides.append(" ".join(split_words(field.strip())))
    return sides[0], sides[1]
