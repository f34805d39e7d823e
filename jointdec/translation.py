"""The result for one sentence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from jointdec import _core
from jointdec.derivation import Derivation, Names, build_derivation
from jointdec.formats.lines import split_words

if TYPE_CHECKING:
    from jointdec._core import _Step


@dataclass
class Translation:
    """A translation, its score under the mode, and the features of its best derivation."""

    translation: str
    score: float
    features: dict[str, float]
    # Distinct translations, best first. Their own lists are empty.
    nbest: list["Translation"] = field(default_factory=list, repr=False)

    _names: Names = field(default=Names((), ()), repr=False, compare=False)
    _steps: Sequence["_Step"] = field(default=(), repr=False, compare=False)
    _table_rules: Sequence[int] = field(default=(), repr=False, compare=False)  # by model
    _unknown_words: int = field(default=0, repr=False, compare=False)
    _parse_failed: bool = field(default=False, repr=False, compare=False)

    @property
    def derivation(self) -> Derivation:
        """The best derivation of this translation."""
        return build_derivation(self._steps, self._names)

    def __str__(self) -> str:
        return self.translation


def from_core(
    found: _core.Translation, names: Names, detokenize: Callable[[Sequence[str]], str]
) -> Translation:
    return Translation(
        detokenize(split_words(found.text)),
        found.score,
        dict(zip(names.features, found.features, strict=True)),
        _names=names,
        _steps=found.steps(),
        _table_rules=found.table_rules,
    )
