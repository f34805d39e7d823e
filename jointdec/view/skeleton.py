"""A forest cut down to the hyperedges of its best derivations, between spans.

Nodes that differ only in label or LM state are one here, and so are rules that differ only in
their words. The glue is one hyperedge from the sentence to all its pieces.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jointdec.results.derivation import Derivation
from jointdec.results.forest_parts import GLUE, Edge
from jointdec.results.over_words import WordMap
from jointdec.text.marks import readable
from jointdec.view.cells import Span
from jointdec.view.paths import Paths

_MOST_CANDIDATES = 20_000


@dataclass(frozen=True)
class Hyperedge:
    head: Span
    tails: tuple[Span, ...]
    model: str  # or "glue"
    rule: str  # the best one
    score: float  # of the best whole derivation that has it
    chosen: bool  # whether the first translation's derivation has it


class _Use(NamedTuple):
    head: Span
    tails: tuple[Span, ...]
    model: str | None
    kind: str
    rule: str


def skeleton(
    paths: Paths, chosen: Derivation, extra: int, words: WordMap | None
) -> list[Hyperedge]:
    """The chosen derivation's hyperedges, and up to `extra` more, a whole derivation at a time."""

    def use(edge: Edge) -> _Use:
        tails = tuple(map(paths.span, edge.tails))
        return _Use(paths.span(edge.head), tails, edge.model, edge.kind, edge.rule)

    steps = (_Use(s.span, tuple(t.span for t in s.tails), s.model, s.kind, s.rule) for s in chosen)
    score = chosen.score
    kept = {
        each[:3]: Hyperedge(each.head, each.tails, each.model or GLUE, each.rule, score, True)
        for each in _between_spans(steps)
    }
    most, tried = len(kept) + extra, set()
    for id in np.argsort(-paths.scores, kind="stable")[:_MOST_CANDIDATES].tolist():
        if paths.is_unary[id] or (key := use(paths.edge(id))[:3]) in tried:
            continue
        tried.add(key)
        uses = _between_spans(map(use, paths.derivation(paths.edge(id))))
        uses = _between_words(uses, words) if words else uses
        new = [each for each in uses if each[:3] not in kept]
        if len(kept) + len(new) > most:
            break
        for each in new:
            kept[each[:3]] = Hyperedge(
                each.head, each.tails, each.model or GLUE, each.rule, float(paths.scores[id]), False
            )
    return list(kept.values())


def _between_spans(uses: Iterable[_Use]) -> list[_Use]:
    """Drop the rules that stay on one span, and join the glue's. The goal comes first."""
    goal, *rest = uses
    glue = [each for each in rest if each.kind == GLUE]
    rules = [each for each in rest if each.model and each.tails != (each.head,)]
    pieces = tuple(sorted(each.tails[-1] for each in glue))
    return [_Use(goal.head, pieces, GLUE, GLUE, GLUE), *rules] if len(pieces) > 1 else rules


def _between_words(uses: list[_Use], words: WordMap) -> list[_Use]:
    """A rule on a span that ends inside a word gives way to the rules below it."""
    below = {each.head: each.tails for each in uses}

    def whole(tails: Iterable[Span]) -> Iterator[Span]:
        for tail in tails:
            if all(map(words.is_edge, tail)):
                yield words.span(tail)
            else:
                yield from whole(below.get(tail, ()))

    return [
        each._replace(
            head=words.span(each.head), tails=tuple(whole(each.tails)), rule=readable(each.rule)
        )
        for each in uses
        if all(map(words.is_edge, each.head))
    ]
