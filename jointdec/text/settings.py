"""The choices about text that training makes and decoding must repeat."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Self

from jointdec.base.checks import check_format
from jointdec.base.errors import Error

FORMAT = 1
UNITS = ("word", "char")
PARSER_PREFIX = "spacy:"

# Written without spaces, and jieba is for Chinese alone.
_UNSEGMENTED = {"bo", "ja", "km", "lo", "my", "th"}


@dataclass(frozen=True)
class TextSettings:
    """The `[text]` table of a system. Making one checks it."""

    source_lang: str | None = None
    target_lang: str | None = None
    units: str = UNITS[0]
    parser: str | None = None
    parser_version: str | None = None  # of the model that parsed the training text

    def __post_init__(self) -> None:
        for flag, code in ("--source-lang", self.source_lang), ("--target-lang", self.target_lang):
            if code is not None:
                _check_language(flag, code)
        if self.units not in UNITS:
            raise Error(f"--units must be one of {', '.join(UNITS)}, not {self.units!r}")
        if self.units == "char" and (self.source_lang or self.target_lang or self.parser):
            raise Error(
                "--units char takes text as it stands: "
                "leave out --source-lang, --target-lang and --parser"
            )
        if self.parser is not None and not re.fullmatch(f"{PARSER_PREFIX}.+", self.parser):
            raise Error(f"--parser must look like spacy:en_core_web_sm, not {self.parser!r}")

    def to_table(self) -> dict[str, str | int]:
        """Empty if there is nothing to record."""
        if self == TextSettings():
            return {}
        return {"format": FORMAT} | {key: value for key, value in asdict(self).items() if value}

    @classmethod
    def from_table(cls, table: Mapping[str, object]) -> Self:
        given = dict(table)
        check_format("it", given.pop("format", FORMAT), FORMAT)
        keys = [field.name for field in fields(cls)]
        for key, value in given.items():
            if key not in keys:
                raise Error(f"unknown key {key!r}; the keys are {', '.join(keys)}")
            if not isinstance(value, str):
                raise Error(f"{key} must be a string, not {value!r}")
        return cls(**{key: str(value) for key, value in given.items()})


def language_of(code: str) -> str:
    """`pt` for `pt-BR`."""
    return re.split("[-_]", code)[0].lower()


def _check_language(flag: str, code: str) -> None:
    if not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*", code):
        raise Error(f"{flag} must be a language code such as en, de or zh, not {code!r}")
    if language_of(code) in _UNSEGMENTED:
        raise Error(
            f"there is no word segmenter for {flag} {code}: "
            "put spaces between the words and leave the option out"
        )
