"""A derivation, which is the tree of rules behind a translation, and its score taken apart."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from math import fsum
from typing import TYPE_CHECKING, Any, NamedTuple

from jointdec.base.checks import check_choice

if TYPE_CHECKING:
    import nltk

    from jointdec._core import _Step
    from jointdec.view.pictures import Picture


class Names(NamedTuple):
    """What the core's numbers stand for in one run."""

    models: Sequence[str]
    features: Sequence[str]
    weights: Mapping[str, float]
    tree_targeted: Sequence[str] = ()  # among the models
    reranked: Sequence[str] = ()  # the features of the second pass

    def model(self, index: int) -> str | None:
        return self.models[index] if index >= 0 else None

    def sum_features(self, values: Iterable[tuple[int, float]]) -> dict[str, float]:
        return sum_by_name((self.features[feature], value) for feature, value in values)


def sum_by_name(values: Iterable[tuple[str, float]]) -> dict[str, float]:
    sums: dict[str, float] = {}
    for name, value in values:
        sums[name] = sums.get(name, 0.0) + value
    return sums


@dataclass(frozen=True, eq=False, repr=False)
class Derivation:
    """One rule on one span, with the derivations that fill its gaps. Iterate to get all of them."""

    kind: str  # "table", "unknown" (a copy or a fallback), "join", "glossary", "glue" or "goal"
    model: str | None  # None for the glue and the goal
    rule: str
    span: tuple[int, int]
    label: str
    rule_features: dict[str, float]  # of this rule alone
    rule_score: float  # likewise
    tails: tuple["Derivation", ...]  # in source order
    source: tuple[str | int, ...]  # the rule's words, and for each gap an index into `tails`
    target: tuple[str | int, ...]  # likewise

    _links: tuple[tuple[int, int], ...]  # from positions in the sentence to the rule's n-th words
    _weights: Mapping[str, float]
    # If words are not the models' units: the span in source units, and the target units.
    _units: tuple[tuple[int, int], list[str]] | None = None

    @property
    def score(self) -> float:
        """Of this rule and of all below it."""
        return fsum(step.rule_score for step in self)

    @property
    def features(self) -> dict[str, float]:
        """The sums over this rule and all below it, of the features that they have."""
        return sum_by_name(pair for step in self for pair in step.rule_features.items())

    @property
    def words(self) -> list[str]:
        """The target words of this rule and of all below it."""
        return [word for word, _, _ in self._leaves()]

    @property
    def alignment(self) -> list[tuple[int, int]]:
        """Pairs of a position in the sentence and a position in `words`, sorted."""
        return sorted(
            (source, position)
            for position, (_, step, index) in enumerate(self._leaves())
            for source, target in step._links
            if target == index
        )

    def tree(self, side: str = "target") -> "nltk.Tree":
        """The rules as a tree, with labels such as `hiero:X` and `t2s:NP`.

        The glue's pieces are the children of one node, however many there are.

        Args:
            side: Whose words the leaves are: "target" or "source".
        """
        from nltk import Tree

        check_choice("the side", side, ("source", "target"))
        trees: dict[Derivation, Tree] = {}
        for step in reversed(list(self)):
            parts = step.target if side == "target" else step.source
            children = [
                part if isinstance(part, str) else trees[step.tails[part]] for part in parts
            ]
            # The glue adds a level for each piece, and NLTK prints trees by recursion.
            if step.kind == "glue" and step.tails[0].kind == "glue":
                children[:1] = trees[step.tails[0]]
            trees[step] = Tree(f"{step.model}:{step.label}" if step.model else step.label, children)
        return trees[self]

    def explain(self) -> "Explanation":
        """The score of this rule and of all below it, by rule and feature."""
        return explain(self, {}, self._weights)

    def draw(self) -> "Picture":
        """As SVG, with each model in its own colour."""
        from jointdec.view.pictures import derivation_picture

        return derivation_picture(self)

    def __iter__(self) -> Iterator["Derivation"]:
        return (step for _, step in self._with_depths())

    def __reduce__(self) -> tuple[object, ...]:
        return _assemble, ([{**vars(step), "tails": len(step.tails)} for step in self],)

    def __repr__(self) -> str:
        return f"<Derivation of words {self.span[0]} to {self.span[1]}: {self.rule}>"

    def __str__(self) -> str:
        return "\n".join(f"{'  ' * depth}{step._title()}" for depth, step in self._with_depths())

    def _repr_svg_(self) -> str:
        return self.draw().text

    def _title(self) -> str:
        origin = self.model if self.model and self.kind != "glossary" else self.kind
        rule = "" if self.kind == "goal" else f": {self.rule}"
        return f"{self.span[0]}-{self.span[1]} {origin}{rule}"

    # A long sentence is too deep to recurse.
    def _with_depths(self) -> Iterator[tuple[int, "Derivation"]]:
        agenda = [(0, self)]
        while agenda:
            depth, step = agenda.pop()
            yield depth, step
            agenda += [(depth + 1, tail) for tail in reversed(step.tails)]

    def _leaves(self) -> Iterator[tuple[str, "Derivation", int]]:
        """Each target word, with its rule and its number among that rule's words."""
        agenda: list[Derivation | tuple[str, Derivation, int]] = [self]
        while agenda:
            step = agenda.pop()
            if isinstance(step, tuple):
                yield step
                continue
            numbers = iter(range(len(step.target)))
            agenda += reversed(
                [
                    (part, step, next(numbers)) if isinstance(part, str) else step.tails[part]
                    for part in step.target
                ]
            )


def _assemble(steps: Sequence[dict[str, Any]]) -> Derivation:
    """From each step's fields, in pre-order, with the number of its tails in place of them."""
    built: list[Derivation] = []
    for fields in reversed(steps):
        tails = tuple(built.pop() for _ in range(fields["tails"]))
        built.append(Derivation(**{**fields, "tails": tails}))
    return built[0]


def build_derivation(steps: Sequence["_Step"], names: Names, sentence: Sequence[str]) -> Derivation:
    """From the core's steps, which are in pre-order."""
    built: list[Derivation] = []
    for kind, model, span, label, rule, links, words, order, features, score in reversed(steps):
        tails = tuple(built.pop() for _ in range(len(order) - len(words)))
        source: list[str | int] = []
        positions: list[int] = []
        begins = [span[0], *(tail.span[1] for tail in tails)]
        for index, end in enumerate([*(tail.span[0] for tail in tails), span[1]]):
            positions += range(begins[index], end)
            source += [*sentence[begins[index] : end], index]
        # A rule that comes without an alignment links all its words.
        pairs = links or product(range(len(positions)), range(len(words)))
        unused = iter(words)
        built.append(
            Derivation(
                kind,
                names.model(model),
                rule,
                span,
                label,
                names.sum_features(features),
                score,
                tails,
                tuple(source[:-1]),
                tuple(next(unused) if part < 0 else part for part in order),
                tuple({(positions[i], j) for i, j in pairs if i < len(positions)}),
                names.weights,
            )
        )
    return built[0]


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
