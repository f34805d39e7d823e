"""Languages as test sets and users name them: `de`, `de-AT`, `deu` or `German`."""

import re

# NIST's test sets spell out the names of their languages.
_SPELLED_OUT = {
    "arabic": "ar",
    "chinese": "zh",
    "czech": "cs",
    "english": "en",
    "french": "fr",
    "german": "de",
    "spanish": "es",
}

ANY_LANGUAGE = "any"  # what NIST's sets say where they do not know


def language_code(name: str) -> str:
    """The shortest code of the language alone: `pt` for `pt-BR`, and `zh` for `zho` or `cmn`."""
    language = re.split("[-_]", name.lower())[0]
    if not re.fullmatch("[a-z]{3}", language):
        return _SPELLED_OUT.get(language, language)
    import langcodes

    return langcodes.standardize_tag(language, macro=True).partition("-")[0]


def same_language(first: str, second: str) -> bool:
    """Whether two names stand for one language, in the same script and region."""
    first_tags, second_tags = (re.split("[-_]", name.lower())[1:] for name in (first, second))
    return language_code(first) == language_code(second) and first_tags == second_tags


def known_language(name: str | None) -> str | None:
    """A language attribute of a test set, or None if it says nothing."""
    return name if name and name.lower() != ANY_LANGUAGE else None
