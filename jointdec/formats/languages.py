"""Languages as test sets and users name them: `de`, `de-AT`, `deu`, `ger` or `German`."""

import re

# Other names of the languages that a metric treats specially, or that NIST's sets spell out.
_OTHER_NAMES = {
    "ar": "ara arb arabic",
    "cs": "ces cze czech",
    "da": "dan danish",
    "de": "deu ger german",
    "en": "eng english",
    "es": "spa spanish",
    "fi": "fin finnish",
    "fr": "fra fre french",
    "hu": "hun hungarian",
    "it": "ita italian",
    "ja": "jpn japanese",
    "nl": "nld dut dutch",
    "no": "nor nob nno norwegian",
    "pt": "por portuguese",
    "ro": "ron rum romanian",
    "ru": "rus russian",
    "sv": "swe swedish",
    "zh": "zho chi cmn yue chinese",
}
_CODES = {name: code for code, names in _OTHER_NAMES.items() for name in names.split()}

ANY_LANGUAGE = "any"  # what NIST's sets say where they do not know


def language_code(name: str) -> str:
    """The code of the language alone, without its script or region."""
    language = re.split("[-_]", name.lower())[0]
    return _CODES.get(language, language)


def same_language(first: str, second: str) -> bool:
    """Whether two names stand for one language, in the same script and region."""
    first_tags, second_tags = (re.split("[-_]", name.lower())[1:] for name in (first, second))
    return language_code(first) == language_code(second) and first_tags == second_tags


def known_language(name: str | None) -> str | None:
    """A language attribute of a test set, or None if it says nothing."""
    return name if name and name.lower() != ANY_LANGUAGE else None
