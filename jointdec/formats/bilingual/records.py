"""What the readers of translators' files give, whatever the format."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from jointdec.formats.bilingual.codes import Content

# Why an entry gives no pair, in the words of the report.
FUZZY, OBSOLETE, UNTRANSLATED, LOCKED = "fuzzy", "obsolete", "untranslated", "not to be translated"


class Entry(NamedTuple):
    """One message in several languages."""

    texts: Mapping[int, Content]  # by the position of their language in the document's list
    line: int
    context: str = ""
    number: int | None = None  # A plural form is known by the first number that takes it.
    name: str = ""  # of a unit in XLIFF. Unlike a context, it need not change the meaning.


@dataclass
class Document:
    """The translated entries of a file, or of one `<file>` in XLIFF."""

    languages: list[str | None]  # The source comes first. None is a language that is not named.
    entries: list[Entry] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    assumes_source: bool = False  # PO does not name its source language, which is mostly English.


class Pair(NamedTuple):
    """A message and its translation. They may have several lines, and stand-ins for codes."""

    source: str
    target: str
    where: str = ""
    context: str = ""
    number: int | None = None
    name: str = ""
    # The same two with the original document's own markup for their codes, if the file gives it.
    native: tuple[str, str] | None = None


@dataclass(frozen=True)
class Message:
    """An untranslated text of a catalog."""

    text: str
    where: str
    fits: Callable[[str], bool]  # whether the catalog would be valid with this translation
    fixed: re.Pattern[str] | None = None  # finds the parts of `text` that are no language
    context: str = ""
    number: int | None = None
    name: str = ""
    anchors: Sequence[tuple[int, int]] = ()  # Where codes stand that no word may pass.


class Filling(NamedTuple):
    """The translation of a `Message`."""

    text: str
    recalled: str | None = None  # where it was stored, if no model made it


class Catalog(Protocol):
    """A file whose untranslated entries can be filled."""

    @property
    def messages(self) -> Sequence[Message]: ...

    def filled(self, fillings: Sequence[Filling | None]) -> bytes:
        """The file with a translation for each message. None leaves a message untranslated."""


def one_line(text: str) -> str:
    return re.sub("[ \t\n\r\v\f]+", " ", text).strip(" ")
