"""The choices that a caller of `train` has made. None leaves a choice to the corpus."""

import re
from dataclasses import dataclass

from jointdec.base.checks import check_choice, check_count
from jointdec.base.errors import Error
from jointdec.base.paths import StrPath
from jointdec.text import UNITS, TextSettings
from jointdec.training.alignment import ALIGNERS
from jointdec.training.class_model import MOST_CLASSES
from jointdec.training.language_model import check_lm_order

_LEAST_MEMORY = 256 << 20
_MOST_SPAN = 50


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """All that the system depends on, apart from the corpus. Making one checks it."""

    kinds: list[str] | None
    has_source_trees: bool
    source_lang: str | None
    target_lang: str | None
    source_units: str | None
    target_units: str | None
    parser: str | None
    aligner: str | None
    max_span: int | None
    lm: StrPath | None
    lm_order: int | None
    word_classes: int | None
    seed: int

    def __post_init__(self) -> None:
        units = (
            UNITS[0] if each is None else each for each in (self.source_units, self.target_units)
        )
        TextSettings(
            self.source_lang, self.target_lang, next(units), next(units), parser=self.parser
        )
        if self.aligner is not None:
            check_choice("the aligner", self.aligner, ALIGNERS)
        if self.max_span is not None:
            check_count("the max span", self.max_span, least=1, most=_MOST_SPAN)
        if self.lm_order is not None:
            check_count("the language model's order", self.lm_order, least=0)
            check_lm_order(self.lm_order)
        check_count(
            "the number of word classes", self.word_classes or 0, least=0, most=MOST_CLASSES
        )
        check_count("the seed", self.seed, least=0)

    @property
    def listed(self) -> list[str]:
        """The kinds that the caller named, or else the ones that every system has."""
        return self.kinds or ["hiero", *(["t2s"] if self.has_source_trees else [])]


def bytes_in(memory: int | str) -> int:
    size = re.fullmatch(
        r"([0-9]{1,15}(?:\.[0-9]+)?) ?(?:([KMGT])i?)?B?", str(memory), re.IGNORECASE
    )
    if size:
        count = int(float(size[1]) * 1024 ** " KMGT".index((size[2] or " ").upper()))
        if count >= _LEAST_MEMORY:
            return min(count, 1 << 60)
    raise Error(
        f"--memory must be a size of {_LEAST_MEMORY >> 20}M or more, such as 4G, not {memory!r}"
    )
