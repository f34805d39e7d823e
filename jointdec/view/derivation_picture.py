"""A derivation as nested boxes over the source words, aligned with the translation below.

A box is a rule. It holds the words that the rule reads and the boxes that fill its gaps, and its
heading is the translation so far.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from jointdec.results.derivation import Derivation
from jointdec.view.canvas import FAINT, INK, Canvas, Drawing, Run, runs_width, tint
from jointdec.view.text_widths import text_width

_WORD_SIZE, _WORD_ROW, _LINK_ROW = 15, 28, 46
_PAD, _GAP, _MARK = 3, 3, 13


@dataclass
class _Box:
    step: Derivation
    parts: list["str | _Box"]  # in source order
    heading: list[Run]
    width: float
    height: float


def draw_derivation(
    derivation: Derivation,
    colours: Mapping[str, str],
    shared: Mapping[Derivation, Sequence[str]],
    *,
    legend: bool = True,
) -> Drawing:
    def colour(step: Derivation) -> str:
        return colours[step.model] if step.model else FAINT

    root, canvas = _measure(derivation, colours, shared), Canvas()
    numbers = {step: number for number, step in enumerate(derivation)}
    floor, centres = root.height, dict[int, float]()
    written = [(word, step) for word, step, _ in derivation._leaves()]
    widths = [text_width(f"{word} ", _WORD_SIZE, bold=True) + 2 for word, _ in written]
    width = max(root.width, sum(widths))
    agenda = [(root, (width - root.width) / 2)]
    while agenda:
        box, left = agenda.pop()
        step, top = box.step, floor - box.height
        tooltip = f"{step._title()}\nscore {step.rule_score:.3f}"
        if step in shared:
            tooltip += f"\nshared by {', '.join(shared[step])}"
        group = canvas.span_group(step.span, tooltip, data_step=str(numbers[step]))
        group.add(
            "rect",
            x=left,
            y=top,
            width=box.width,
            height=box.height,
            rx=4,
            fill=tint(colour(step), 0.1 if step.model else 0.04),
            stroke=tint(colour(step), 0.75),
            stroke_dasharray="3 2" if step.kind == "unknown" else "none",
        )
        baseline = top + _heading_height(box.heading) - 5
        if step in shared:
            group.diamond(left + 10, baseline - 4.5)
        group.text(left + 5 + _MARK * (step in shared), baseline, box.heading)

        spare = (box.width - _content_width(box.parts)) / max(len(box.parts), 1)
        x, position = left + _PAD + spare / 2, step.span[0]
        for part in box.parts:
            if isinstance(part, str):
                centres[position] = x + _width(part) / 2
                group.text(centres[position], floor - 9, [Run(part, INK, _WORD_SIZE)], "middle")
                position += 1
            else:
                agenda.append((part, x))
                position = part.step.span[1]
            x += _width(part) + _GAP + spare

    spacing = min((width - sum(widths)) / max(len(widths), 1), 60)
    start = (width - sum(widths) - spacing * len(widths)) / 2
    lefts = list(accumulate((each + spacing for each in widths), initial=start))
    middles = [(left + right) / 2 for left, right in pairwise(lefts)]
    for source, target in derivation.alignment:
        stroke = tint(colour(written[target][1]), 0.65)
        end = middles[target], floor + _LINK_ROW
        canvas.curve((centres[source], floor), end, stroke=stroke, stroke_width=1.3)
    baseline = floor + _LINK_ROW + 16
    for (word, step), middle in zip(written, middles, strict=True):
        group = canvas.span_group(step.span, step._title(), data_step=str(numbers[step]))
        group.text(middle, baseline, [Run(word, colour(step), _WORD_SIZE, True)], "middle")
    if not legend:
        return Drawing(canvas, width, baseline + 4)
    width = max(width, canvas.legend(baseline + 32, colours, shared=bool(shared)))
    return Drawing(canvas, width, baseline + 34)


def _measure(
    derivation: Derivation, colours: Mapping[str, str], shared: Mapping[Derivation, Sequence[str]]
) -> _Box:
    boxes: dict[Derivation, _Box] = {}
    for step in reversed(list(derivation)):
        parts = [part if isinstance(part, str) else boxes[step.tails[part]] for part in step.source]
        first = parts[0] if parts else ""
        if isinstance(first, _Box) and not step.model:
            if len(parts) == 1:  # the goal, or the glue's first piece
                boxes[step] = first
                continue
            if not first.step.model:  # all the glue is one box
                parts[:1] = first.parts
        heading = _heading(step, colours[step.model] if step.model else FAINT)
        width = max(_content_width(parts), runs_width(heading) + 10 + _MARK * (step in shared))
        below = max(
            (part.height for part in parts if isinstance(part, _Box)), default=_WORD_ROW - 4
        )
        boxes[step] = _Box(step, parts, heading, width, below + _heading_height(heading))
    return boxes[derivation]


def _heading(step: Derivation, colour: str) -> list[Run]:
    """A box's heading, with the rule's own words in bold. A rule that changes nothing has none."""
    label = step.label if step.model and step.kind != "glossary" else step.kind
    if step.target == step.source == tuple(range(len(step.tails))):
        return [Run(label, colour, 10)]
    runs = [] if label == "X" else [Run(f"{label} ", colour, 10)]
    gaps = [part for part in step.target if isinstance(part, int)]
    if gaps != sorted(gaps):
        runs.append(Run("⇄ ", colour, 13, True))
    for part in step.target:
        if isinstance(part, str):
            runs.append(Run(f"{part} ", colour, 13, True))
        else:
            runs.append(Run(f"[{_shortened(step.tails[part].words)}] ", FAINT, 12))
    return runs if step.target else [*runs, Run("∅", colour)]


def _shortened(words: list[str]) -> str:
    return " ".join(words if len(words) <= 5 else [*words[:2], "…", *words[-2:]])


def _heading_height(heading: Sequence[Run]) -> float:
    return max(run.size for run in heading) + 6


def _width(part: str | _Box) -> float:
    return text_width(part, _WORD_SIZE) + 6 if isinstance(part, str) else part.width


def _content_width(parts: Sequence[str | _Box]) -> float:
    return sum(map(_width, parts)) + _GAP * (len(parts) - 1) + 2 * _PAD
