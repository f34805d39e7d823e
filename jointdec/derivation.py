"""A derivation: the tree of rules behind a translation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from jointdec._core import _Step


class Names(NamedTuple):
    """What the core's numbers stand for in one run."""

    models: Sequence[str]
    features: Sequence[str]

    def model(self, index: int) -> str | None:
        return self.models[index] if index >= 0 else None

    def sum_features(self, values: Iterable[tuple[int, float]]) -> dict[str, float]:
        features: dict[str, float] = {}
        for feature, value in values:
            name = self.features[feature]
            features[name] = features.get(name, 0.0) + value
        return features


@dataclass(frozen=True, eq=False, repr=False)
class Derivation:
    """One rule on one span, with the derivations that fill its gaps. Iterate to get all of them."""

    kind: str  # "table", "unknown" (a copy or a fallback), "glue" or "goal"
    model: str | None  # None for the glue and the goal
    rule: str
    span: tuple[int, int]
    label: str
    features: dict[str, float]  # of this rule alone
    score: float  # likewise
    tails: tuple["Derivation", ...]  # in source order

    def __iter__(self) -> Iterator["Derivation"]:
        return (step for _, step in self._with_depths())

    def __repr__(self) -> str:
        return f"<Derivation of words {self.span[0]} to {self.span[1]}: {self.rule}>"

    def __str__(self) -> str:
        return "\n".join(
            f"{'  ' * depth}{step.span[0]}-{step.span[1]} {step.model or step.kind}"
            + ("" if step.kind == "goal" else f": {step.rule}")
            for depth, step in self._with_depths()
        )

    def _with_depths(self) -> Iterator[tuple[int, "Derivation"]]:
        agenda = [(0, self)]
        while agenda:
            depth, step = agenda.pop()
            yield depth, step
            agenda += [(depth + 1, tail) for tail in reversed(step.tails)]


def build_derivation(steps: Sequence["_Step"], names: Names) -> Derivation:
    """From the core's steps, which are in pre-order. A long sentence is too deep to recurse."""
    built: list[Derivation] = []
    for kind, model, span, label, rule, _, words, order, features, score in reversed(steps):
        tails = tuple(built.pop() for _ in range(len(order) - len(words)))
        values = names.sum_features(features)
        built.append(Derivation(kind, names.model(model), rule, span, label, values, score, tails))
    return built[0]
