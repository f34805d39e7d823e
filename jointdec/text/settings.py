"""The choices about text that training makes and decoding must repeat."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from jointdec.base.checks import check_choice, check_count, check_format
from jointdec.base.errors import Error
from jointdec.text.languages import check_language

FORMAT = 2
UNITS = ("word", "subword", "char")
DEFAULT_PIECES = 4000
PARSER_PREFIX = "spacy:"

_MOST_PIECES = 1_000_000
_COMMON_KEYS: dict[str, type] = dict.fromkeys(
    ["source_lang", "target_lang", "parser", "parser_version"], str
)
_KEYS: dict[int, dict[str, type]] = {
    1: _COMMON_KEYS | {"units": str},
    2: _COMMON_KEYS
    | {"source_units": str, "target_units": str, "source_pieces": int, "target_pieces": int},
}


@dataclass(frozen=True)
class TextSettings:
    """The `[text]` table of a system. Making one checks it."""

    source_lang: str | None = None
    target_lang: str | None = None
    source_units: str = UNITS[0]
    target_units: str = UNITS[0]
    # How many subwords of two or more characters to learn at most. A script without spaces is
    # cut into them even if its units are words.
    source_pieces: int = DEFAULT_PIECES
    target_pieces: int = DEFAULT_PIECES
    parser: str | None = None
    parser_version: str | None = None  # of the model that parsed the training text
    format: int = FORMAT

    def __post_init__(self) -> None:
        for side, code, units, pieces in (
            ("source", self.source_lang, self.source_units, self.source_pieces),
            ("target", self.target_lang, self.target_units, self.target_pieces),
        ):
            if code is not None:
                check_language(f"--{side}-lang", code)
            check_choice(f"--{side}-units", units, UNITS)
            check_count(f"the number of {side} pieces", pieces, least=1, most=_MOST_PIECES)
        if self.parser is not None and not re.fullmatch(f"{PARSER_PREFIX}.+", self.parser):
            raise Error(f"--parser must look like spacy:en_core_web_sm, not {self.parser!r}")

    def to_table(self) -> dict[str, str | int]:
        """Empty if there is nothing to record."""
        if self == TextSettings():
            return {}
        values = asdict(self) | {"units": self.source_units}
        for side in ("source", "target"):
            if values[f"{side}_units"] != "subword":
                del values[f"{side}_pieces"]
        kept = {key: values[key] for key in values if key in _KEYS[self.format] and values[key]}
        return {"format": self.format} | kept

    @classmethod
    def from_table(cls, table: Mapping[str, object]) -> Self:
        if not table:
            return cls()
        given: dict[str, Any] = dict(table)
        version = given.pop("format", 1)
        check_format("it", version, FORMAT)
        keys = _KEYS[version]
        for key, value in given.items():
            if key not in keys:
                raise Error(f"unknown key {key!r}; the keys are {', '.join(keys)}")
            if not isinstance(value, keys[key]):
                kind = "string" if keys[key] is str else "whole number"
                raise Error(f"{key} must be a {kind}, not {value!r}")
        if version == 1:
            units = given.pop("units", UNITS[0])
            check_choice("units", units, ("word", "char"))
            given |= {"source_units": units, "target_units": units}
        return cls(**given, format=version)
