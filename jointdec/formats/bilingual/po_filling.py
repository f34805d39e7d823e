"""Writing translations into the untranslated entries of a PO file, and leaving all other lines."""

import re
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

import polib

from jointdec.base.errors import JointdecWarning
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.bilingual.directives import directive_pattern, keeps_directives
from jointdec.formats.bilingual.language_tags import check_direction, is_near, tag_of
from jointdec.formats.bilingual.plurals import ENGLISH_RULE, Plurals, english_plurals, plurals_of
from jointdec.formats.bilingual.po import PoFile, is_credits, source_of_form
from jointdec.formats.bilingual.records import Filling, Message
from jointdec.formats.bilingual.whole_files import Edit, edited, line_end_of

_WIDTH = 79  # as gettext's tools wrap
_LOCALE_PARTS = {"-Latn": "@latin", "-Cyrl": "@cyrillic"}


class _Gap(NamedTuple):
    entry: polib.POEntry
    line: int  # of its msgid, counted from 0
    messages: dict[int | None, Message]  # by plural form


class PoCatalog:
    def __init__(self, path: StrPath, source_lang: str | None, target_lang: str | None) -> None:
        self._file = file = PoFile(path)
        ours = tag_of(source_lang), tag_of(target_lang)
        entries = [entry for entry in file.entries if not (entry.obsolete or is_credits(entry))]
        is_blank = not any(entry.msgstr or any(entry.msgstr_plural.values()) for entry in entries)
        # Many templates, such as Django's, are empty catalogs for the source language.
        is_template = is_blank and is_near(file.language, file.source_language or ours[0] or "en")
        stated = None if is_template else file.language
        check_direction(name_of(path), ours, (file.source_language, stated))
        self._language = stated or ours[1]
        self._text = "".join(file.lines)
        self._starts, self._line_end = (
            [0, *accumulate(map(len, file.lines))],
            line_end_of(self._text),
        )
        self._has_plurals = any(entry.msgid_plural for entry in entries)
        self._plurals = file.plurals or self._usual_plurals(entries)
        if is_template and self._plurals.numbers == english_plurals().numbers:
            usual = plurals_of(self._language)
            if usual and usual.numbers != self._plurals.numbers:
                self._plurals = usual
        self._gaps = [gap for gap in map(self._gap, entries) if gap.messages]
        self.messages = [message for gap in self._gaps for message in gap.messages.values()]

    def filled(self, fillings: Sequence[Filling | None]) -> bytes:
        file, edits, rest = self._file, list[Edit](), iter(fillings)
        for gap in self._gaps:
            own = dict(zip(gap.messages, islice(rest, len(gap.messages)), strict=True))
            texts = {form: filling.text for form, filling in own.items() if filling}
            if len(texts) == len(own):  # An entry with only some of its forms is not valid.
                edits += [*self._mark_fuzzy(gap), *self._set_translations(gap, texts)]
        if not edits:
            return (file.bom + self._text).encode(file.encoding)
        added = "".join(edit.text for edit in edits)
        keeps_charset = (
            file.charset and added.encode(file.encoding, "ignore").decode(file.encoding) == added
        )
        edits[:0] = self._complete_header(None if keeps_charset else "UTF-8")
        # msgfmt refuses a file with a BOM.
        return edited(self._text, edits).encode(file.encoding if keeps_charset else "UTF-8")

    def _usual_plurals(self, entries: Sequence[polib.POEntry]) -> Plurals:
        """For a file that states no rule. Its translated entries show how many forms there are."""
        usual = plurals_of(self._language)
        counts = {len(e.msgstr_plural) for e in entries if any(e.msgstr_plural.values())}
        if usual and counts <= {len(usual.numbers)}:
            return usual
        if self._has_plurals:
            message = (
                f"{name_of(self._file.path)} has no rule for plural forms, so it gets"
                f" `{ENGLISH_RULE}`; if that is wrong, set Plural-Forms and fill it again"
            )
            warnings.warn(message, JointdecWarning, stacklevel=2)
        return english_plurals()

    def _gap(self, entry: polib.POEntry) -> _Gap:
        line, pattern = self._file.line_of(entry), directive_pattern(entry.flags)
        message = partial(
            Message, where=place(self._file.path, line), fixed=pattern, context=entry.msgctxt or ""
        )
        messages: dict[int | None, Message] = {}
        if not (entry.msgid_plural or entry.msgstr_plural or entry.msgstr):
            messages[None] = message(entry.msgid, fits=partial(_fits, pattern, entry.msgid, False))
        for form in range(len(self._plurals.numbers) if entry.msgid_plural else 0):
            if not entry.msgstr_plural.get(form):
                may_omit = self._plurals.is_for_one_number(form)
                fits = partial(_fits, pattern, entry.msgid_plural, may_omit)
                text = source_of_form(entry, form, self._plurals)
                messages[form] = message(text, fits=fits, number=self._plurals.number(form))
        return _Gap(entry, line - 1, messages)

    def _mark_fuzzy(self, gap: _Gap) -> Iterator[Edit]:
        if "fuzzy" in gap.entry.flags:
            return
        plain, first = self._file.plain_lines, gap.line
        begin = max((gap.entry.linenum or 1) - 1, 0)
        if flags := [at for at in range(begin, gap.line) if plain[at].startswith("#,")]:
            at = self._text.index("#,", self._starts[flags[-1]]) + len("#,")
            yield Edit(at, at, " fuzzy,")
            return
        first = next((at for at in range(begin, first) if plain[at].startswith("msgctxt")), first)
        while first and self._file.lines[first - 1].lstrip().startswith("#|"):
            first -= 1
        yield self._replace(range(first, first), ["#, fuzzy"])

    def _set_translations(self, gap: _Gap, texts: dict[int | None, str]) -> Iterator[Edit]:
        statements, wraps = self._translation_lines(gap.line), "no-wrap" not in gap.entry.flags
        end = max(lines.stop for lines in statements.values())
        for form, text in texts.items():
            keyword = "msgstr" if form is None else f"msgstr[{form}]"
            lines = statements.pop(keyword, range(end, end))
            yield self._replace(lines, _statement(keyword, text, wraps=wraps))
        # A template has two forms, and the language may have only one.
        for form, text in gap.entry.msgstr_plural.items():
            if not text and (spare := statements.get(f"msgstr[{form}]")):
                yield self._replace(spare, [])

    def _translation_lines(self, line: int) -> dict[str, range]:
        """The lines of each `msgstr` that belongs to the `msgid` on this line."""
        plain, keyword, found = self._file.plain_lines, "", dict[str, range]()
        for at in range(line + 1, len(plain)):
            if plain[at].startswith(("#", "msgctxt ", "msgid ")):
                break
            if plain[at].startswith("msgstr"):
                found[keyword := plain[at].partition(" ")[0]] = range(at, at + 1)
            elif plain[at] and keyword:
                found[keyword] = range(found[keyword].start, at + 1)
        return found

    def _complete_header(self, charset: str | None) -> Iterator[Edit]:
        """Set the fields without which the translations could not be used, as in a template."""
        file, fields = self._file, dict[str, str]()
        if self._language and self._language != tag_of(file.header.get("language")):
            fields["Language"] = _locale_name(self._language)
        if charset:
            fields["Content-Type"] = f"text/plain; charset={charset}"
        if self._plurals != file.plurals and (self._has_plurals or "plural-forms" in file.header):
            fields["Plural-Forms"] = self._plurals.header
        if not fields:
            return
        if (line := self._header_line()) is None:
            text = "".join(f"{name}: {value}\n" for name, value in fields.items())
            yield self._replace(range(0), ['msgid ""', *_statement("msgstr", text), ""])
            return
        lines = self._translation_lines(line)["msgstr"]
        strings = [file.plain_lines[at].partition('"')[2][:-1] for at in lines]
        text = polib.unescape("".join(strings))
        text += "\n" * (text[-1:] not in ("", "\n"))
        for name, value in fields.items():
            field = f"{name}: {value}\n"
            text, count = re.subn(f"(?im)^{name}:.*\n", field.replace("\\", r"\\"), text)
            text += field * (not count)
        yield self._replace(lines, _statement("msgstr", text, wraps=False))

    def _header_line(self) -> int | None:
        """The header is the entry with an empty `msgid` and no context."""
        filled = [
            (at, line) for at, line in enumerate(self._file.plain_lines) if line not in ("", '""')
        ]
        has_context = False
        for (at, line), (_, following) in pairwise(filled):
            if line == 'msgid ""' and following.startswith("msgstr ") and not has_context:
                return at
            has_context = line.startswith("msgctxt") or (has_context and line[0] == '"')
        return None

    def _replace(self, lines: range, new: Sequence[str]) -> Edit:
        begin, end = self._starts[lines.start], self._starts[lines.stop]
        text = "".join(line + self._line_end for line in new)
        if begin == len(self._text) and not self._text.endswith(("\n", "\r")):
            text = self._line_end + text.removesuffix(self._line_end)
        elif end == len(self._text) and not self._text.endswith(("\n", "\r")):
            text = text.removesuffix(self._line_end)
        return Edit(begin, end, text)


def _fits(pattern: re.Pattern[str] | None, source: str, may_omit: bool, translation: str) -> bool:
    """These are the checks of `msgfmt --check`."""
    return (
        source.startswith("\n") == translation.startswith("\n")
        and source.endswith("\n") == translation.endswith("\n")
        and keeps_directives(pattern, source, translation, may_omit=may_omit)
    )


def _statement(keyword: str, text: str, *, wraps: bool = True) -> list[str]:
    strings = []
    for line in re.findall(r".*\n|.+", text):
        strings.append("")
        for word in re.findall(r"[^ ]+ *| +", line):
            word = re.sub("[\0-\x1f\x7f]", lambda c: f"\\{ord(c[0]):03o}", polib.escape(word))
            if wraps and strings[-1] and len(strings[-1] + word) > _WIDTH - 2:
                strings.append("")
            strings[-1] += word
    if len(strings) == 1 and not (wraps and len(f'{keyword} "{strings[0]}"') > _WIDTH):
        return [f'{keyword} "{strings[0]}"']
    return [f'{keyword} ""', *(f'"{string}"' for string in strings)]


def _locale_name(tag: str) -> str:
    """gettext's spelling: `pt_BR` for `pt-BR`, and `sr@latin` for `sr-Latn`."""
    modifier = "".join(name for part, name in _LOCALE_PARTS.items() if part in tag)
    return re.sub("|".join(_LOCALE_PARTS), "", tag).replace("-", "_") + modifier
