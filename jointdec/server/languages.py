"""Language codes: how close two are, and what the Unicode locale data says about one."""

from contextlib import suppress
from functools import cache

import regex
from langcodes import Language
from langcodes.tag_parser import LanguageTagError

from jointdec.formats.languages import language_code

UNDETERMINED = "und"  # BCP 47's code for a language that nobody has named

# These codes of writing systems are not among Unicode's codes of scripts.
_SCRIPTS = {"Hans": "Hani", "Hant": "Hani", "Jpan": "Hani Hira Kana", "Kore": "Hang Hani"}


def distance(first: str, second: str) -> int | None:
    """How many subtags one code adds to the other. None if they conflict, as pt-BR and pt-PT do."""
    if language_code(first) != language_code(second):
        return None
    ours, theirs = (set(code.lower().replace("_", "-").split("-")[1:]) for code in (first, second))
    return len(ours ^ theirs) if ours <= theirs or theirs <= ours else None


def name_of(code: str) -> str:
    """In English. A code that has no name, or a private part, stands for itself."""
    with suppress(LanguageTagError):
        language = Language.get(code)
        if language.has_name_data() and not language.private:
            return language.display_name()
    return code


@cache
def letter_pattern(code: str) -> regex.Pattern[str]:
    """Matches a letter of the language's usual script, or any letter if that is not known."""
    with suppress(LanguageTagError, regex.error):
        script = Language.get(code).maximize().script or ""
        names = _SCRIPTS.get(script, script).split()
        return regex.compile("|".join(rf"\p{{Script={name}}}" for name in names))
    return regex.compile(r"\p{L}")
