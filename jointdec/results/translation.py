"""The result for one sentence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.formats.lines import split_words
from jointdec.results.derivation import Derivation, Explanation, Names, build_derivation, explain
from jointdec.results.over_words import WordMap, over_words
from jointdec.results.target_tree import target_tree
from jointdec.store.weights import CONSENSUS_FEATURES

if TYPE_CHECKING:
    from jointdec._core import _Step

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
    # The words of the input and of the translation, which `alignment` counts. Tags are no words.
    source: list[str] = field(default_factory=list, repr=False, compare=False)
    words: list[str] = field(default_factory=list, repr=False, compare=False)
    # Where each of `source` begins and ends in the input, and each of `words` in `translation`.
    source_offsets: list[tuple[int, int]] = field(default_factory=list, repr=False, compare=False)
    offsets: list[tuple[int, int]] = field(default_factory=list, repr=False, compare=False)
    # What the models wrote: words, or subwords and punctuation with their marks.
    units: list[str] = field(default_factory=list, repr=False, compare=False)
    # For each of `words`, from 0 to 1; None unless it was asked for.
    confidence: list[float] | None = field(default=None, repr=False, compare=False)

    # "learnt" or "corpus" if this very translation of the input was stored. If the search did not
    # find it as well, it has no features or derivation, and its score is 0.
    recalled: str | None = field(default=None, repr=False)
    # In a batch, why this sentence was not translated. It is then blank, and scores -inf.
    error: str | None = field(default=None, repr=False)
    _names: Names = field(default=Names((), (), {}), repr=False, compare=False)
    _steps: Sequence["_Step"] = field(default=(), repr=False, compare=False)
    _source_units: Sequence[str] = field(default=(), repr=False, compare=False)
    _maps: tuple[WordMap, WordMap] | None = field(default=None, repr=False, compare=False)
    _table_rules: Sequence[int] = field(default=(), repr=False, compare=False)  # by model
    # How many units each model wrote, then how many were copied, and how many are glossary terms.
    _words_by_origin: Sequence[int] = field(default=(), repr=False, compare=False)
    _unknown_words: int = field(default=0, repr=False, compare=False)
    _terms: int = field(default=0, repr=False, compare=False)  # of the glossary
    _parse_failed: bool = field(default=False, repr=False, compare=False)

    @cached_property
    def derivation(self) -> Derivation:
        """The best derivation of this translation."""
        if not self._steps:
            cause = "it was recalled whole" if self.recalled else "no rules lead to it"
            raise Error(self.error or f"this translation has no derivation: {cause}")
        found = build_derivation(self._steps, self._names, self._source_units)
        return over_words(found, *self._maps) if self._maps else found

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


def features_of(found: _core.Translation, names: Names) -> dict[str, float]:
    features = dict(zip(names.features, found.features, strict=True))
    features.update(zip(CONSENSUS_FEATURES, found.consensus, strict=False))
    features.update(zip(names.reranked, found.reranked, strict=False))
    return features


def from_core(found: _core.Translation, names: Names, source: list[str]) -> Translation:
    """Its words are the models' units, until `with_words` says otherwise."""
    units = split_words(found.text)
    return Translation(
        translation=found.text,
        score=found.score,
        features=features_of(found, names),
        source=source,
        words=units,
        units=units,
        _names=names,
        _steps=found.steps(),
        _source_units=source,
        _table_rules=found.table_rules,
        _words_by_origin=found.words_by_origin,
    )


def list_from_core(
    found: Sequence[_core.Translation], names: Names, source: list[str]
) -> list[Translation]:
    """The entries of a list differ in a few steps, so the others are kept only once."""
    entries = []
    known: dict[_Step, _Step] = {}
    for each in found:
        entries.append(entry := from_core(each, names, source))
        if len(found) > 1:
            entry._steps = tuple(map(known.setdefault, entry._steps, entry._steps))
    return entries


def with_words(entry: Translation, text: str, source: WordMap, target: WordMap) -> Translation:
    """The entry over whole words. A word is as doubtful as its most doubtful unit."""
    confidence = None
    if entry.confidence is not None:
        confidence = [1.0] * len(target.words)
        for word, value in zip(target.word_of_unit, entry.confidence, strict=True):
            if word >= 0:
                confidence[word] = min(confidence[word], value)
    return replace(
        entry,
        translation=text,
        source=list(source.words),
        words=list(target.words),
        confidence=confidence,
        _maps=(source, target),
    )


def unscored(text: str, **fields: Any) -> Translation:
    """For a given translation that is out of reach, or a sentence with a fault."""
    return Translation(translation=text, score=-math.inf, features={}, **fields)
