"""Reading gettext's PO and POT files.

polib reads the entries. It passes over some damage, such as a string that is cut off, and refuses
some lines that gettext allows. So each line is first checked, and put into the form it expects.
"""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

import polib

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.bilingual.directives import directive_pattern, keeps_directives
from jointdec.formats.bilingual.language_tags import tag_of
from jointdec.formats.bilingual.plurals import Plurals, english_plurals, parse_plurals, plurals_of
from jointdec.formats.bilingual.records import (
    FUZZY,
    LOCKED,
    OBSOLETE,
    UNTRANSLATED,
    Document,
    Entry,
)
from jointdec.formats.bilingual.whole_files import BOM, MAX_FILE_BYTES, decoded
from jointdec.formats.encodings import encoding_of
from jointdec.formats.lines import read_bytes

_CHARSET = re.compile(rb'(?:"|\\n)Content-Type:[^"\\]{0,80}?charset=([\w.:-]+)')
_HEADER_BYTES = 1 << 17
_LINE = re.compile(r"[^\r\n]*+(?:\r{0,2}\n|\r|\Z)")
_STRING = re.compile(r'"((?:[^"\\]|\\[abfnrtv"\\0-7]|\\x[0-9A-Fa-f])*+)"')
_STATEMENT = re.compile(
    r"(?P<keyword>msgctxt|msgid_plural|msgid|msgstr\s*+\[\s*+[0-9]\s*+\]|msgstr)?"
    rf"(?P<strings>(?:\s*+{_STRING.pattern})++)\s*+(?:#.*)?"
)
_ESCAPE = re.compile(r"(?P<bytes>(?:\\[0-7]{1,3}|\\x[0-9A-Fa-f]{1,2})++)|\\.")
# By convention, the translation of these is the translators' own names.
_CREDITS = (
    "translator-credits",
    "translator_credits",
    "NAME OF TRANSLATORS",
    "EMAIL OF TRANSLATORS",
)


class PoFile:
    def __init__(self, path: StrPath) -> None:
        self.path, data = path, read_bytes(path, MAX_FILE_BYTES)
        self.charset = _declared_charset(data)
        encoding = "UTF-8" if data.startswith(codecs.BOM_UTF8) else self.charset
        if self.charset and encoding and codecs.lookup(self.charset) != codecs.lookup(encoding):
            self.charset = None  # An editor has saved the file anew, and left the header as it was.
        self.encoding = encoding or encoding_of(path, b"")
        text = decoded(data, self.encoding, Path(path) if encoding else path)
        self.bom = BOM if text.startswith(BOM) else ""
        self.lines: list[str] = _LINE.findall(text.removeprefix(BOM))[:-1]  # with their ends
        self.plain_lines = list(self._plain_lines())  # as polib reads them
        try:
            parsed = polib.pofile(_Lines(self.plain_lines), encoding="utf-8")
        except OSError as error:
            line = re.findall(r"\(line (\d+)\)", str(error))[0]
            raise self.fault(int(line), "this line is out of place in its entry") from None
        self.entries: list[polib.POEntry] = [entry for entry in parsed if entry.msgid]
        self.header = {name.strip().lower(): value for name, value in parsed.metadata.items()}
        self.language = tag_of(self.header.get("language")) or _language_of_folder(path)
        self.source_language = tag_of(self.header.get("x-source-language"))
        self.plurals = parse_plurals(self.header.get("plural-forms", ""))

    def line_of(self, entry: polib.POEntry) -> int:
        """The number of the line with its `msgid`."""
        number = max(entry.linenum or 1, 1)
        while not self.plain_lines[number - 1].startswith("msgid "):
            number += 1
        return number

    def fault(self, line: int, cause: str) -> Error:
        return Error(f"{place(self.path, line)}: broken PO: {cause}")

    def _plain_lines(self) -> Iterator[str]:
        """Only flags, obsolete entries and statements matter. Other lines become blank."""
        keyword, since, has_plural = "msgstr", 0, False
        for number, line in enumerate(map(str.strip, self.lines), 1):
            if line.startswith("#") and not keyword.startswith("msgstr"):
                raise self.fault(since, "this entry has no msgstr")
            if line.startswith("#,"):
                yield f"#, {line[2:]}" if line[2:].strip() else ""
            elif re.match(r'#~\s*msgid\s*"', line):
                yield '#~ msgid "obsolete"'
            elif re.match(r"#~\s*msgstr\s*(\[0\]\s*)?\"", line):
                yield '#~ msgstr ""'
            elif not line or line.startswith(("#", "domain ")):
                yield ""
            elif statement := _STATEMENT.fullmatch(line):
                own = "".join((statement["keyword"] or "").split())
                if own in ("msgctxt", "msgid") and keyword.startswith("msgid"):
                    raise self.fault(since, "this entry has no msgstr")
                has_plural = own == "msgid_plural" or (has_plural and own != "msgid")
                if own.startswith("msgstr") and ("[" in own) != has_plural:
                    raise self.fault(number, "msgid_plural and msgstr[0] go only with each other")
                keyword, since = (own, number) if own else (keyword, since)
                text = "".join(map(self._unescaped, _STRING.findall(statement["strings"])))
                yield f'{own} "{text}"'.lstrip()
            elif line.startswith(("msg", '"')):
                raise self.fault(number, "a keyword, a quotation mark or a backslash is wrong")
            else:
                advice = "a file of sentences needs another extension, or --input-format text"
                raise self.fault(number, f"expected a comment, msgid or msgstr; {advice}")
        if not keyword.startswith("msgstr"):
            raise self.fault(since, "this entry has no msgstr")

    def _unescaped(self, string: str) -> str:
        """The string without the escapes that polib does not know."""

        def unescape(found: re.Match[str]) -> str:
            if not found["bytes"]:
                return "\a" if found[0] == r"\a" else found[0]
            codes = found[0].split("\\")[1:]
            data = bytes((int(c[1:], 16) if c[0] == "x" else int(c, 8)) & 0xFF for c in codes)
            return polib.escape(data.decode(self.encoding, "replace"))

        return _ESCAPE.sub(unescape, string)


class _Lines(str):
    """polib would also end a line at a form feed or a Unicode line separator inside a string."""

    def __new__(cls, lines: list[str]) -> "_Lines":
        return super().__new__(cls, "\n".join(["", *lines]))

    def splitlines(self, keepends: bool = False) -> list[str]:
        return self.split("\n")[1:]


def is_credits(entry: polib.POEntry) -> bool:
    return entry.msgid in _CREDITS or entry.msgctxt in _CREDITS


def source_of_form(entry: polib.POEntry, form: int, plurals: Plurals) -> str:
    """The form for 1 may be the form for 21 too, which "one file" would not suit."""
    pattern, may_omit = directive_pattern(entry.flags), plurals.is_for_one_number(form)
    suits = keeps_directives(pattern, entry.msgid_plural, entry.msgid, may_omit=may_omit)
    return entry.msgid if suits and plurals.is_singular(form) else entry.msgid_plural


def read_po(path: StrPath) -> Document:
    file = PoFile(path)
    if not (file.entries or file.header):
        raise Error(f"{name_of(path)} has no entries")
    languages = [file.source_language or "en", file.language]
    document = Document(languages, assumes_source=not file.source_language)
    plurals = file.plurals or plurals_of(file.language) or english_plurals()
    for entry in file.entries:
        forms = {form: text for form, text in entry.msgstr_plural.items() if text}
        if entry.obsolete:
            document.skipped[OBSOLETE] += 1
        elif not (entry.msgstr or forms):
            document.skipped[UNTRANSLATED] += 1
        elif "fuzzy" in entry.flags or is_credits(entry):
            document.skipped[LOCKED if is_credits(entry) else FUZZY] += 1
        else:
            line, context = file.line_of(entry), entry.msgctxt or ""
            if not forms:
                document.entries.append(Entry({0: [entry.msgid], 1: [entry.msgstr]}, line, context))
            for form, text in forms.items():
                texts = {0: [source_of_form(entry, form, plurals)], 1: [text]}
                document.entries.append(Entry(texts, line, context, plurals.number(form)))
    return document


def _declared_charset(data: bytes) -> str | None:
    """None for a template's placeholder, and for ASCII, which files often claim wrongly."""
    if not (found := _CHARSET.search(data[:_HEADER_BYTES])):
        return None
    try:
        is_usable = b"msgid".decode(charset := found[1].decode()) == "msgid"
    except (LookupError, UnicodeError):
        return None
    return charset if is_usable and codecs.lookup(charset).name != "ascii" else None


def _language_of_folder(path: StrPath) -> str | None:
    """gettext keeps a catalog in `LANGUAGE/LC_MESSAGES/`."""
    folder = Path(path).absolute().parent
    return tag_of(folder.parent.name) if folder.name == "LC_MESSAGES" else None
