"""Languages by their codes and names."""

import re

from jointdec.base.errors import Error

CHINESE = {"zh", "yue"}

# The names, in English and their own, of languages that often head a glossary's columns.
_NAMES = {
    "ar": "arabic العربية", "cs": "czech čeština", "de": "german deutsch", "en": "english",
    "es": "spanish español", "fr": "french français", "hi": "hindi हिन्दी", "it": "italian italiano",
    "ja": "japanese 日本語", "ko": "korean 한국어", "nl": "dutch nederlands", "pl": "polish polski",
    "pt": "portuguese português", "ru": "russian русский", "sv": "swedish svenska",
    "tr": "turkish türkçe", "uk": "ukrainian українська", "zh": "chinese 中文",
}  # fmt: skip


def check_language(flag: str, code: str) -> None:
    if not re.fullmatch(r"([A-Za-z]{2,3}|[xXiI](?=-))([-_][A-Za-z0-9]+)*", code):
        raise Error(f"{flag} must be a language code such as en, bam or pt-BR, not {code!r}")


def code_of_name(name: str) -> str | None:
    return next((code for code, names in _NAMES.items() if name.lower() in names.split()), None)
