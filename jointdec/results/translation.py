"""The result for one sentence."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.formats.lines import split_words
from jointdec.results.derivation import Derivation, Explanation, Names, build_derivation, explain
from jointdec.results.target_tree import target_tree
from jointdec.store.weights import CONSENSUS_FEATURES

if TYPE_CHECKING:
    from jointdec._core import _Step
    from jointdec.text.sides import Side

_OTHERS = "other derivations"  # no feature has a space in its name
_ROUNDING = 1e-9


@dataclass(kw_only=True)
class Translation:
    """A translation, its score under the mode, and the features of its best derivation."""

    translation: str
    score: float
    features: dict[str, float]
    # Distinct translations, best first. Their own lists are empty.
    nbest: list["Translation"] = field(default_factory=list, repr=False)
    # The tokens that the models read and wrote, which `alignment` counts.
    source: list[str] = field(default_factory=list, repr=False, compare=False)
    words: list[str] = field(default_factory=list, repr=False, compare=False)
    # For each of `words`, from 0 to 1; None unless it was asked for.
    confidence: list[float] | None = field(default=None, repr=False, compare=False)

    # In a batch, why this sentence was not translated. It is then blank, and scores -inf.
    error: str | None = field(default=None, repr=False)
    _names: Names = field(default=Names((), (), {}), repr=False, compare=False)
    _steps: Sequence["_Step"] = field(default=(), repr=False, compare=False)
    _table_rules: Sequence[int] = field(default=(), repr=False, compare=False)  # by model
    _unknown_words: int = field(default=0, repr=False, compare=False)
    _terms: int = field(default=0, repr=False, compare=False)  # of the glossary
    _parse_failed: bool = field(default=False, repr=False, compare=False)

    @cached_property
    def derivation(self) -> Derivation:
        """The best derivation of this translation."""
        if not self._steps:
            raise Error(self.error or "this translation has no derivation: no rules lead to it")
        return build_derivation(self._steps, self._names, self.source)

    @property
    def alignment(self) -> list[tuple[int, int]]:
        """Pairs of a position in `source` and a position in `words`, sorted."""
        return self.derivation.alignment if self._steps else []

    @property
    def target_tree(self) -> str | None:
        """The bracketed tree over `words`, if s2t or t2t models made the best derivation."""
        models = (self._names.model(step[1]) for step in self._steps)
        is_built = any(model in self._names.tree_targeted for model in models)
        return target_tree(self.derivation) if is_built else None

    def explain(self) -> Explanation:
        """The score by rule and feature, with what the mode adds to the derivation's."""
        derivation = self.derivation if self._steps else ()
        weights = {**self._names.weights, _OTHERS: 1.0}
        of_rules = self._names.features if self._steps else ()
        whole = {name: value for name, value in self.features.items() if name not in of_rules}
        rest = self.score - sum(step.rule_score for step in derivation)
        rest -= sum(weights.get(name, 0.0) * value for name, value in whole.items())
        if rest > _ROUNDING * (1 + abs(self.score)):
            whole[_OTHERS] = rest
        return explain(derivation, whole, weights)

    def __str__(self) -> str:
        return self.translation


def from_core(
    found: _core.Translation,
    names: Names,
    detokenize: Callable[[Sequence[str]], str],
    source: list[str],
) -> Translation:
    words = split_words(found.text)
    features = dict(zip(names.features, found.features, strict=True))
    features.update(zip(CONSENSUS_FEATURES, found.consensus, strict=False))
    return Translation(
        translation=detokenize(words),
        score=found.score,
        features=features,
        source=source,
        words=words,
        _names=names,
        _steps=found.steps(),
        _table_rules=found.table_rules,
    )


def unscored(text: str, **fields: Any) -> Translation:
    """For a given translation that is out of reach, or a sentence with a fault."""
    return Translation(translation=text, score=-math.inf, features={}, **fields)


def target_words(translation: str | Sequence[str], side: "Side") -> list[str]:
    """The tokens of a translation that a user gave, as text or as tokens."""
    try:
        words = list(translation)
        "".join(words).encode()
    except (TypeError, UnicodeEncodeError):
        raise Error(f"a translation must be text or a list of words, not {translation!r}") from None
    if isinstance(translation, str):
        return side.tokenize(translation.removesuffix("\n").removesuffix("\r"))
    return words
