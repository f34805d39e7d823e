"""Other toolkits' glue grammars, which the built-in glue replaces."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from jointdec.base.paths import place
from jointdec.formats.lines import split_words
from jointdec.importing.report import Report
from jointdec.importing.settings import number
from jointdec.importing.survey import SENTENCE_MARKS, RuleText, rule_texts

# The weight of an edge that the other toolkit lacks, so that it is only a last resort.
FORBIDDEN = -100.0
_MOSES_LEAST_LOG = -100.0
_ROUNDING = 1e-6

_GAP = {
    "moses": r"\[.+?\]\[(?P<label>.+)\]",
    "travatar": r"x[0-9]+:(?P<label>.+)",
    **dict.fromkeys(["cdec", "joshua"], r"\[(?P<label>.+?)(,[0-9]+)?\]"),
}

# A `mark` adds <s> or </s>. A `first` rule starts the row of pieces, a `next` rule extends it by
# one piece, and a `whole` rule makes a sentence of one piece.
Role = Literal["mark", "first", "next", "whole"]


class GlueRule(NamedTuple):
    role: Role
    label: str  # of the piece that it takes
    score: float


class GlueGrammar(NamedTuple):
    goal: str
    rules: list[GlueRule]


def read_glue(
    path: Path, dialect: str, goal: str | None, score: Callable[[dict[str, float]], float]
) -> GlueGrammar | None:
    """The table as glue, if each of its rules only lays pieces in order under the label `goal`.

    Moses's configuration names no goal. Its glue is known by the rule that adds <s>.
    """
    rules, is_goal_known = [], goal is not None
    for text in rule_texts(path, dialect):
        goal = goal or text.head
        if text.head != goal or not (shape := _shape(text, dialect)):
            return None
        is_goal_known |= shape[0] == "mark" or "<s>" in text.source
        features = _features(place(path, text.line_number), text.features, dialect)
        rules.append(GlueRule(*shape, score(features)))
    return GlueGrammar(goal, rules) if goal and rules and is_goal_known else None


def glue_weight(rules: Sequence[GlueRule], report: Report) -> float:
    """The weight of the built-in glue. What one weight cannot express goes into the report."""
    best = defaultdict[Role, dict[str, float]](dict)
    for role, label, score in rules:
        best[role][label] = max(score, best[role].get(label, -math.inf))
    firsts, nexts = best["first"], best["next"]
    if not nexts:
        report.lacks("a grammar without glue", f"the glue gets the weight {FORBIDDEN:g}")
        return FORBIDDEN
    weight = max(nexts.values())
    if _spread(nexts) > _ROUNDING or _spread(firsts) > _ROUNDING:
        report.lacks("glue whose score depends on a piece's label", "all pieces get the best")
    if firsts and firsts.keys() != nexts.keys():
        report.lacks("glue that takes other labels at the start", "it takes them all anywhere")
    by_pieces = max(firsts.values(), default=weight) + sum(best["mark"].values())
    if any(
        label not in nexts or score > by_pieces + _ROUNDING
        for label, score in best["whole"].items()
    ):
        report.lacks("the glue's own rule for a sentence of one piece", "it scores as any piece")
    return weight


def _spread(scores: dict[str, float]) -> float:
    return max(scores.values(), default=0) - min(scores.values(), default=0)


def _shape(text: RuleText, dialect: str) -> tuple[Role, str] | None:
    """A glue rule's role, and the label of its piece or else its sentence marks."""
    source, target = split_words(text.source), split_words(text.target)
    marks = [token for token in source if token in SENTENCE_MARKS]
    labelled = target if dialect == "travatar" else source  # the side with the target labels
    gaps = [re.fullmatch(_GAP[dialect], token) for token in labelled if token not in marks]
    if not all(gaps) or len(source) != len(target) or not _keeps_order(source, target, dialect):
        return None
    labels = [gap["label"] for gap in gaps if gap]
    pieces = [label for label in labels if label != text.head]
    if not pieces and marks and len(labels) <= 1:
        return "mark", "".join(marks)
    if len(pieces) != 1 or len(labels) > 2:
        return None
    return "next" if len(labels) == 2 else "whole" if len(marks) == 2 else "first", pieces[0]


def _keeps_order(source: list[str], target: list[str], dialect: str) -> bool:
    if dialect == "moses":
        return source == target
    if dialect == "travatar":
        return [gap.partition(":")[0] for gap in source] == [
            gap.partition(":")[0] for gap in target
        ]
    # cdec's and Joshua's target sides may give a gap by its number alone.
    gaps = (token for token in target if token not in SENTENCE_MARKS)
    return all(token.endswith((f"[{at}]", f",{at}]")) for at, token in enumerate(gaps, 1))


def _features(where: str, text: str, dialect: str) -> dict[str, float]:
    named = [token.rpartition("=") for token in split_words(text)]
    dense = [number(where, value) for name, _, value in named if not name]
    if dialect == "moses":
        dense = [math.log(value) if value > 0 else _MOSES_LEAST_LOG for value in dense]
    sign = -1 if dialect == "joshua" else 1
    features = {f"f{index}": sign * value for index, value in enumerate(dense)}
    return features | {name: number(where, value) for name, _, value in named if name}
