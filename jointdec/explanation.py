"""A score, taken apart."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from math import fsum

from jointdec.derivation import Derivation, sum_by_name


@dataclass(frozen=True)
class Part:
    step: Derivation | None  # the rule; None for what belongs to the translation as a whole
    feature: str
    value: float
    weight: float

    @property
    def score(self) -> float:
        return self.value * self.weight


@dataclass(frozen=True, repr=False)
class Explanation:
    """Parts whose scores add up to the whole. It prints as a table."""

    parts: tuple[Part, ...]

    @property
    def score(self) -> float:
        return fsum(part.score for part in self.parts)

    def by_feature(self) -> dict[str, float]:
        return self._sums(lambda part: part.feature)

    def by_model(self) -> dict[str, float]:
        """What has no model stands under "glue", "goal" or "whole"."""
        return self._sums(lambda part: part.step.model or part.step.kind if part.step else "whole")

    def __repr__(self) -> str:
        lines = []
        for step, grouped in groupby(self.parts, lambda part: part.step):
            parts = list(grouped)
            title = step._title() if step else "the whole translation"
            lines.append(f"{fsum(part.score for part in parts):9.3f}  {title}")
            lines += [
                f"{'':9}  {part.score:9.3f}  {part.feature} {part.value:.4g} × {part.weight:.4g}"
                for part in parts
            ]
        return "\n".join([*lines, f"{self.score:9.3f}  in all"])

    def _sums(self, name_of: Callable[[Part], str]) -> dict[str, float]:
        return sum_by_name((name_of(part), part.score) for part in self.parts)


def explain(
    derivation: Iterable[Derivation], whole: Mapping[str, float], weights: Mapping[str, float]
) -> Explanation:
    """`whole` has the features that belong to no rule."""
    sources = [*((step, step.rule_features) for step in derivation), (None, whole)]
    return Explanation(
        tuple(
            Part(step, name, value, weights.get(name, 0.0))
            for step, features in sources
            for name, value in features.items()
            if value
        )
    )
