"""A derivation over subwords, retold over whole words.

A rule that reads or writes only part of a word is merged into the rule above it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import fsum
from typing import NamedTuple

from jointdec._core import escape_brackets
from jointdec.results.derivation import Derivation, sum_by_name
from jointdec.text.marks import readable


class WordMap(NamedTuple):
    """The words of a text, and for each of its units the word that it is in, or -1."""

    words: Sequence[str]
    word_of_unit: Sequence[int]

    def is_edge(self, at: int) -> bool:
        """Whether no word runs across the position before a unit."""
        owners = self.word_of_unit
        return not 0 < at < len(owners) or owners[at - 1] != owners[at] or owners[at] < 0

    def span(self, units: tuple[int, int]) -> tuple[int, int]:
        """For a source, all of whose units are in words."""
        owners, count = self.word_of_unit, len(self.words)
        begin, end = (owners[at] if at < len(owners) else count for at in units)
        return begin, end


@dataclass
class _Group:
    """Rules that will be one step. Its sides hold positions of words, and finished steps."""

    steps: list[Derivation]
    source: list[int | Derivation] = field(default_factory=list)
    target: list[int | Derivation] = field(default_factory=list)


def over_words(derivation: Derivation, source: WordMap, target: WordMap) -> Derivation:
    steps = list(derivation)
    sizes: dict[Derivation, int] = {}
    for step in reversed(steps):
        sizes[step] = sum(1 if isinstance(p, str) else sizes[step.tails[p]] for p in step.target)
    starts = {derivation: 0}
    for step in steps:
        at = starts[step]
        for part in step.target:
            if not isinstance(part, str):
                starts[step.tails[part]] = at
            at += 1 if isinstance(part, str) else sizes[step.tails[part]]
    links: dict[int, set[int]] = {}
    for i, j in derivation.alignment:
        links.setdefault(target.word_of_unit[j], set()).add(source.word_of_unit[i])
    units = derivation.words

    def gather(step: Derivation, group: _Group, side: str, at: int, owners: Sequence[int]) -> None:
        parts = getattr(group, side)
        for part in getattr(step, side):
            if isinstance(part, str):
                new: list[int | Derivation] = [owners[at]] * (owners[at] >= 0)
                at += 1
            else:
                below = done[tail := step.tails[part]]
                new = getattr(below, side) if isinstance(below, _Group) else [below]
                at += sizes[tail] if side == "target" else tail.span[1] - tail.span[0]
            parts += new[1:] if parts and new and parts[-1] == new[0] else new

    done: dict[Derivation, Derivation | _Group] = {}
    for step in reversed(steps):
        below = [done[tail] for tail in step.tails]
        group = _Group([step, *(s for b in below if isinstance(b, _Group) for s in b.steps)])
        gather(step, group, "source", step.span[0], source.word_of_unit)
        gather(step, group, "target", starts[step], target.word_of_unit)
        written = starts[step], starts[step] + sizes[step]
        if all(map(source.is_edge, step.span)) and all(map(target.is_edge, written)):
            made = _finished(group, source.span(step.span), source, target, links)
            done[step] = replace(made, _units=(step.span, units[written[0] : written[1]]))
        else:
            done[step] = group
    whole = done[derivation]
    assert isinstance(whole, Derivation)
    return whole


def readable_tree(tree: str, source: WordMap | None) -> str:
    """A tree over units, with each word at its first unit. Nodes that are left empty go."""
    if source is None:
        return tree
    owners = iter(pairwise([-1, *source.word_of_unit]))
    stack: list[list[str]] = [[]]
    for token in re.findall(r"\([^ ()]*|\)|[^ ()]+", tree):
        if token[0] == "(":
            stack.append([token])
        elif token != ")":
            before, word = next(owners)
            stack[-1] += [escape_brackets(source.words[word].replace(" ", "\xa0"))] * (
                word != before
            )
        elif len(node := stack.pop()) > 1:
            stack[-1].append(" ".join(node) + ")")
    return "".join(stack[0])


def _finished(
    group: _Group,
    span: tuple[int, int],
    source: WordMap,
    target: WordMap,
    links: dict[int, set[int]],
) -> Derivation:
    top, *merged = group.steps
    rules = [step for step in group.steps if step.model]
    if merged and rules and not top.model:
        # The glue has joined parts of a word. What follows its first tail becomes a rule.
        first = group.source[0]
        kept = int(
            isinstance(first, Derivation) and not first.model and group.target[:1] == [first]
        )
        glue = [step for step in merged if not step.model]
        begin = first.span[1] if isinstance(first, Derivation) and kept else span[0]
        inner = _Group([*rules, *glue], group.source[kept:], group.target[kept:])
        made = _finished(inner, (begin, span[1]), source, target, links)
        parts = [*group.source[:kept], made]
        return _finished(_Group([top], parts, parts), span, source, target, links)
    tails = [part for part in group.source if isinstance(part, Derivation)]
    read, written = (
        tuple(side.words[part] if isinstance(part, int) else tails.index(part) for part in parts)
        for side, parts in ((source, group.source), (target, group.target))
    )
    rule = readable(top.rule)
    if merged and top.model:
        sides = (
            " ".join(p if isinstance(p, str) else f"[X,{p + 1}]" for p in s)
            for s in (read, written)
        )
        rule = f"[{top.label}] ||| {' ||| '.join(sides)}"
    own = [part for part in group.target if isinstance(part, int)]
    return replace(
        top,
        rule=rule,
        span=span,
        rule_features=sum_by_name(p for step in group.steps for p in step.rule_features.items()),
        rule_score=fsum(step.rule_score for step in group.steps),
        tails=tuple(tails),
        source=read,
        target=written,
        _links=tuple((i, n) for n, word in enumerate(own) for i in links.get(word, ())),
    )
