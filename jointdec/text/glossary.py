"""Terms that must be translated as given."""

import csv
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import TypeAlias

from jointdec import _core
from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.lines import read_lines, split_words
from jointdec.text import TextPipeline
from jointdec.text.languages import CHINESE
from jointdec.text.marks import SPACE, unmark
from jointdec.text.sides import Side
from jointdec.text.version1.side import MosesSide as RawSide
from jointdec.text.version1.tokenizers import normalize

GlossaryLike: TypeAlias = StrPath | Mapping[str, str | Sequence[str]]
Entries: TypeAlias = tuple[tuple[str, str], ...]  # a term, and one translation of it


def read_glossary(given: GlossaryLike) -> Entries:
    if isinstance(given, Mapping):
        return tuple(
            _entry([term, text], f"the glossary's term {term!r}")
            for term, texts in given.items()
            for text in (texts if isinstance(texts, list | tuple) and texts else [texts])
        )
    if not isinstance(given, str | PathLike):
        raise Error(f"a glossary must be a file or a mapping, not {type(given).__name__}")
    entries = []
    for number, line in enumerate(read_lines(given), 1):
        fields = [field for field in _cells(line, "\t") if field.strip()]
        is_comment = len(fields) == 1 and line.startswith("#")
        if fields and not is_comment:
            where = place(given, number)
            if len(fields) != 2:
                found = "only one column" if len(fields) == 1 else f"{len(fields)} columns"
                if len(fields) == 1 and {",", ";"} & set(line):
                    found += "; from a spreadsheet, save it with tabs and not as CSV"
                raise Error(f"{where}: give a term, a tab and its translation, not {found}")
            entries.append(_entry(fields, where))
    if not entries:
        warnings.warn(f"{name_of(given)} has no terms", JointdecWarning, stacklevel=2)
    return tuple(entries)


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:  # No spreadsheet wrote these quotation marks, so they are text.
        return line.split(separator)


def _entry(fields: Sequence[object], where: str) -> tuple[str, str]:
    sides = []
    for field in fields:
        if not isinstance(field, str) or not field.strip() or "\n" in field:
            raise Error(f"{where}: a term and its translation must each be a line of text")
        if len(field) > _core.MAX_RULE_SYMBOLS:
            raise Error(f"{where}: longer than the limit of {_core.MAX_RULE_SYMBOLS} characters")
        if any("\ud800" <= character <= "\udfff" for character in field if not field.isascii()):
            raise Error(f"{where}: not Unicode text")
        sides.append(" ".join(split_words(field)))
    return sides[0], sides[1]


class Glossary:
    """Finds terms in sentences. Only those that may match are tokenised, so it opens quickly."""

    def __init__(self, entries: Entries, text: TextPipeline) -> None:
        self._by_letters: dict[str, dict[str, _Term]] = {}
        for spelling, translation in entries:
            alike = self._by_letters.setdefault(_letters(spelling), {})
            alike.setdefault(spelling, _Term(spelling, text)).given.append(translation)
        self._longest = max(map(len, self._by_letters), default=0)

    def mark(self, source: _core.Source) -> None:
        """From the left, each time the longest term that starts there."""
        words = source.words
        letters = ["" if word == SPACE else _letters(unmark(word)) for word in words]
        begin = 0
        while begin < len(words):
            matches = list(self._matches(words, letters, begin))
            end, term = matches[-1] if matches else (begin + 1, None)
            if term:
                source.add_term(begin, end, term.translations)
            begin = end

    def _matches(
        self, words: Sequence[str], letters: Sequence[str], begin: int
    ) -> Iterator[tuple[int, "_Term"]]:
        """The better ones come later."""
        key = ""
        for end in range(begin + 1, len(words) + 1):
            key += letters[end - 1]
            if len(key) > self._longest:
                return
            alike = self._by_letters.get(key, {}).values()
            for term in sorted(alike, key=lambda term: not term.spelling.islower()):
                if term.matches(
                    words[begin:end], is_first=not any(map(str.isalnum, words[:begin]))
                ):
                    yield end, term


class _Term:
    def __init__(self, spelling: str, text: TextPipeline) -> None:
        self.spelling, self._text = spelling, text
        self.given: list[str] = []

    def matches(self, words: Sequence[str], *, is_first: bool) -> bool:
        """A term in lower case matches any case. Another matches as the system would case it."""
        side, own = self._text.source, self._words
        forms = [own]
        if self.spelling.islower():
            forms, words = [[word.lower() for word in own]], [word.lower() for word in words]
        elif isinstance(side, RawSide) and side.truecaser:
            before = [] if is_first else ["x"]
            forms.append(side.truecaser.truecase([*before, *own])[len(before) :])
        # A segmenter may cut a term differently inside a sentence.
        between = "" if isinstance(side, RawSide) and side.language in CHINESE else " "
        return between.join(words) in map(between.join, forms)

    @cached_property
    def translations(self) -> list[list[str]]:
        side, found = self._text.target, []
        for text in dict.fromkeys(self.given):
            words = _uncased_words(side, text)
            # The language model knows the tokens, but they must join up to what was given.
            joined = side.detokenize(words)
            found.append(words if joined.lower() == text.lower() else split_words(text))
        return found

    @cached_property
    def _words(self) -> list[str]:
        return _uncased_words(self._text.source, self.spelling)


def _uncased_words(side: Side, text: str) -> list[str]:
    """Its tokens, before any truecasing."""
    return side.tokenizer(text) if isinstance(side, RawSide) else side.tokenize(text)


def _letters(text: str) -> str:
    return "".join(normalize(text).casefold().split())
