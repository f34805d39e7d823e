"""What the first row of a table says about its columns."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from jointdec.formats.bilingual.language_tags import distance, is_well_known, tag_of, tag_of_name

_SOURCE = ("source", "src", "original", "msgid", "input")
_TARGET = ("target", "trg", "tgt", "translation", "translated", "msgstr", "output")
_FILLERS = ("text", "sentence", "segment", "string", "term", "word", "phrase", "language", "lang")
_KNOWN_WORD = re.compile(rf"(?<![^\W_])({'|'.join(_SOURCE + _TARGET + _FILLERS)})s?(?![^\W_])")
_CODE = re.compile(r"[a-z]{2,3}([-_]([a-z]{2}|[a-z]{4}|[0-9]{3})){0,2}")
_ALSO_KEYS = ("id", "no", "nr")  # These codes of languages more often head the rows' numbers.
_LONGEST = 60


class Columns(NamedTuple):
    languages: dict[int, str | None]  # of the columns with text, beginning with the source
    context: int | None = None
    fuzzy: int | None = None


def columns_of(cells: Sequence[str], wanted: Collection[str]) -> Columns | None:
    """None if the row is no header. `wanted` has the languages that the user named."""
    headings = [cell.casefold() if len(cell) <= _LONGEST else "" for cell in cells]
    roles, languages = dict[str, int](), dict[int, str | None]()
    for at, heading in enumerate(headings):
        words = _KNOWN_WORD.findall(heading)
        rest = _KNOWN_WORD.sub("", re.sub("(?<=source|target)(?=[a-z])", " ", heading))
        rest = rest.strip(" _-.:()[]#")
        language = _language(rest, wanted) if rest else None
        if words and rest in _ALSO_KEYS:
            continue
        if language and language not in languages.values():
            languages[at] = language
        if language or not rest:
            for role, names in ("source", _SOURCE), ("target", _TARGET):
                if any(name in heading for name in names) and "lang" not in heading:
                    roles.setdefault(role, at)

    keys = [at for at in languages if headings[at].strip(".") in _ALSO_KEYS]
    unwanted = [at for at in keys if languages[at] not in wanted]
    if len({*languages, *roles.values()}) - len(unwanted) > 1:
        languages = {at: tag for at, tag in languages.items() if at not in unwanted}
    if len(languages) < 2:
        languages = {at: languages.get(at) for at in sorted({*roles.values(), *languages})}
    elif "source" in roles and "target" not in roles:
        languages.setdefault(roles["source"], None)
    if len(languages) < 2:
        return None
    order = sorted(languages, key=lambda at: (at != roles.get("source"), at == roles.get("target")))

    def find(*names: str) -> int | None:
        return next((at for at, heading in enumerate(headings) if heading in names), None)

    return Columns({at: languages[at] for at in order}, find("context", "msgctxt"), find("fuzzy"))


def _language(heading: str, wanted: Collection[str]) -> str | None:
    """Of a heading such as `de`, `German`, `German (de-AT)` or `German (Austria)`."""
    name, _, note = (part.strip(" )]") for part in re.sub(r"\[", "(", heading).partition("("))
    for code in note, name:
        tag = tag_of(code) if _CODE.fullmatch(code) else None
        is_ours = tag and (is_well_known(tag) or any(distance(w, tag) is not None for w in wanted))
        # In "English (UK)", the note is a region and not Ukrainian.
        if (
            tag
            and is_ours
            and (code is name or distance(tag_of_name(name) or tag, tag) is not None)
        ):
            return tag
    return tag_of_name(name)
