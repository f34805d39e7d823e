"""The source tree over the sentence, and the chart hanging below it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from jointdec.view.canvas import FAINT, INK, LINE, Canvas, Drawing, Run, tint
from jointdec.view.survey import Survey
from jointdec.view.text_widths import text_width

_LEVEL, _ROW, _AXIS = 25, 15, 24


@dataclass
class _Constituent:
    label: str
    begin: int
    end: int = 0
    level: int = 1  # above the words
    children: list["_Constituent"] = field(default_factory=list)  # a word has level 0


def draw_chart(survey: Survey, colours: Mapping[str, str], *, legend: bool = True) -> Drawing:
    canvas, tree = Canvas(), _constituents(survey.tree or "")
    widths = [max(text_width(word, 14) + 10, 32) for word in survey.source]
    for node in tree:
        if node.end - node.begin == 1:
            widths[node.begin] = max(widths[node.begin], text_width(node.label, 11) + 8)
    lefts = list(accumulate(widths, initial=float(_AXIS)))
    top = _LEVEL * max((node.level for node in tree), default=0)
    _draw_tree(canvas, tree, lefts, top)
    for at, word in enumerate(survey.source):
        group = canvas.span_group((at, at + 1), f"word {at}", data_word=str(at))
        group.add("rect", x=lefts[at], y=top, width=widths[at], height=22, rx=3, fill="white")
        group.text(lefts[at] + widths[at] / 2, top + 16, [Run(word, INK, 14)], "middle")

    lengths = sorted({end - begin for begin, end in survey.cells})
    rows = {length: top + 26 + _ROW * row for row, length in enumerate(lengths)}
    for length, y in rows.items():
        canvas.text(_AXIS - 8, y + 10, [Run(str(length), FAINT, 9)], "end")
    chosen = {step.span for step in survey.entries[0].derivation if step.model}
    for (begin, end), cell in survey.cells.items():
        # Midway between its first word and its last, so that each row's cells tile.
        x, y = (lefts[begin] + lefts[end - 1]) / 2 + 1.5, rows[end - begin]
        width, height = (widths[begin] + widths[end - 1]) / 2 - 3, _ROW - 3
        total = sum(cell.posteriors.values())
        best = " ".join(cell.alternatives[0].words)
        tooltip = f"{' '.join(survey.source[begin:end])}\n{best}\nposterior {total:.1%}"
        group = canvas.span_group((begin, end), tooltip, class_="cell")
        left, strength = x, 0.07 + 0.83 * min(total, 1) ** 0.5
        for model, posterior in cell.posteriors.items():
            share = width * (posterior / total if total > 0 else 1 / len(cell.posteriors))
            fill = tint(colours[model], strength)
            group.add("rect", x=left, y=y, width=share, height=height, fill=fill)
            left += share
        stroke = INK if (begin, end) in chosen else "none"
        box = {"x": x, "y": y, "width": width, "height": height}
        group.add("rect", **box, stroke=stroke, stroke_width=1.6, class_="outline")
    bottom = top + 26 + _ROW * len(rows)
    if not legend:
        return Drawing(canvas, lefts[-1], bottom)
    width = max(lefts[-1], canvas.legend(bottom + 22, colours, shared=False))
    return Drawing(canvas, width, bottom + 24)


def _draw_tree(
    canvas: Canvas, tree: Sequence[_Constituent], lefts: Sequence[float], floor: float
) -> None:
    def x(node: _Constituent) -> float:
        return (lefts[node.begin] + lefts[node.end]) / 2

    def top(node: _Constituent) -> float:
        return floor - _LEVEL * node.level

    for node in tree:
        bar = top(node) + 19
        drops = "".join(f"M{x(child):.1f} {bar}V{top(child) + 1}" for child in node.children)
        ends = sorted([x(node), *map(x, node.children)])
        path = f"M{x(node):.1f} {bar - 4}V{bar}M{ends[0]:.1f} {bar}H{ends[-1]:.1f}{drops}"
        canvas.add("path", d=path, stroke=LINE)
        group = canvas.span_group((node.begin, node.end), node.label, class_="constituent")
        width = text_width(node.label, 11) + 8
        box = {"x": x(node) - width / 2, "y": top(node) + 1, "width": width, "height": 14}
        group.add("rect", **box, rx=3, fill="white")
        group.text(x(node), top(node) + 12, [Run(node.label, INK, 11)], "middle")


def _constituents(tree: str) -> list[_Constituent]:
    """The nodes of a bracketed tree, children before their parents."""
    closed, unclosed, position = [], [_Constituent("", 0)], 0
    for token in re.findall(r"\([^ ()]*|\)|[^ ()]+", tree):
        if token.startswith("("):
            unclosed.append(_Constituent(token[1:], position))
        elif token == ")":
            node = unclosed.pop()
            node.end, node.level = position, 1 + max(child.level for child in node.children)
            closed.append(node)
            unclosed[-1].children.append(node)
        else:
            unclosed[-1].children.append(_Constituent(token, position, position + 1, 0))
            position += 1
    return closed
