"""A pruned forest as SVG. Spans give the nodes their order, so it needs no layout program."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from jointdec.view.canvas import FAINT, INK, LINE, Canvas, Drawing, Run, runs_width, tint
from jointdec.view.cards import Card, Row, cards
from jointdec.view.cells import Span
from jointdec.view.skeleton import Hyperedge
from jointdec.view.survey import Survey

_ROW, _DOT, _APART, _BETWEEN_LEVELS, _STEM, _LINE_APART = 16, 9, 8, 52, 10, 4


@dataclass
class _Place:
    """Where a card stands, or a lane: the gap between cards through which lines pass a level."""

    span: Span
    width: float
    height: float
    level: int = 0
    x: float = 0  # of its middle
    top: float = 0
    bottom: float = 0  # of its level
    styles: list[tuple[str, bool]] = field(default_factory=list)  # of a lane's lines


def draw_forest(survey: Survey, colours: Mapping[str, str], *, legend: bool = True) -> Drawing:
    canvas, nodes = Canvas(), cards(survey)
    incoming = defaultdict[Span, list[Hyperedge]](list)
    for edge in survey.hyperedges:
        if edge.tails:
            incoming[edge.head].append(edge)
    places, lanes = _lay_out(nodes, incoming, len(survey.source))

    behind, in_front = canvas.add("g"), canvas.add("g")
    for span, edges in incoming.items():
        head = places[span]
        edges.sort(key=lambda edge: fmean(places[tail].x for tail in edge.tails))
        apart = min(head.width / len(edges), 22)
        for index, edge in enumerate(edges):
            x, y = head.x + apart * (index - (len(edges) - 1) / 2), head.top + head.height
            colour = tint(colours.get(edge.model, FAINT), 1 if edge.chosen else 0.45)
            layer = in_front if edge.chosen else behind
            group = layer.add("g", stroke=colour, stroke_width=2.2 if edge.chosen else 1.2)
            group.add("title", f"{edge.model}: {edge.rule}\nbest score {edge.score:.3f}")
            joint = x, head.bottom + _STEM
            group.curve((x, y), joint)
            for tail in edge.tails:
                points = [joint]
                for level in range(head.level - 1, places[tail].level, -1):
                    lane = lanes[tail, level]
                    track = lane.x - lane.width / 2 + _LINE_APART * lane.styles.index(_style(edge))
                    points += [(track, lane.top), (track, lane.bottom)]
                group.curve(*points, (places[tail].x, places[tail].top))
            group.add("circle", cx=x, cy=joint[1], r=2.5, fill=colour)
    for span, card in nodes.items():
        _draw_card(canvas.span_group(span, card.title), card, places[span], colours)

    width = max(place.x + place.width / 2 for place in [*places.values(), *lanes.values()])
    height = max(place.top + place.height for place in places.values())
    if not legend:
        return Drawing(canvas, width, height)
    shared = any(len(row.models) > 1 for card in nodes.values() for row in card.rows)
    return Drawing(
        canvas, max(width, canvas.legend(height + 28, colours, shared=shared)), height + 30
    )


def _draw_card(canvas: Canvas, card: Card, place: _Place, colours: Mapping[str, str]) -> None:
    left, chosen = place.x - place.width / 2, card.rows[0].chosen
    box = {"x": left, "y": place.top, "width": place.width, "height": place.height}
    canvas.add("rect", **box, rx=5, fill="white", stroke=INK if chosen else LINE)
    canvas.text(left + 6, place.top + 14, [_title(card)])
    for index, row in enumerate(card.rows, 1):
        y = place.top + 14 + _ROW * index
        for at, model in enumerate(row.models):
            canvas.add("circle", cx=left + 10 + _DOT * at, cy=y - 4, r=3.5, fill=colours[model])
        if len(row.models) > 1:
            canvas.diamond(left + 11 + _DOT * len(row.models), y - 4)
        canvas.text(left + _indent(card), y, _runs(row)[:1])
        canvas.text(left + place.width - 5, y, _runs(row)[1:], "end")


def _title(card: Card) -> Run:
    return Run(card.title, FAINT, 11)


def _runs(row: Row) -> list[Run]:
    return [Run(row.text, INK, 12, row.chosen), Run(row.behind, FAINT, 10)]


def _indent(card: Card) -> float:
    dots = max(len(row.models) for row in card.rows)
    return 9 + _DOT * dots + 11 * (dots > 1)


def _lay_out(
    nodes: Mapping[Span, Card], incoming: Mapping[Span, Sequence[Hyperedge]], words: int
) -> tuple[dict[Span, _Place], dict[tuple[Span, int], _Place]]:
    """A node stands one level above its highest tail, as near as can be to over its words.

    Also gives, by tail and level, the lanes that lead lines past the cards between their ends.
    """
    places, lanes = dict[Span, _Place](), dict[tuple[Span, int], _Place]()
    for span, card in nodes.items():
        rows = _indent(card) + max(runs_width(_runs(row)) for row in card.rows) + 14
        place = _Place(span, max(rows, runs_width([_title(card)]) + 12), 21 + _ROW * len(card.rows))
        lines = [(edge, tail) for edge in incoming.get(span, ()) for tail in edge.tails]
        place.level = max((places[tail].level + 1 for _, tail in lines), default=0)
        places[span] = place
        for edge, tail in lines:
            for level in range(places[tail].level + 1, place.level):
                lane = lanes.setdefault((tail, level), _Place(tail, 0, 0, level))
                if _style(edge) not in lane.styles:
                    lane.styles.append(_style(edge))
                    lane.width += _LINE_APART
    levels = defaultdict[int, list[_Place]](list)
    for place in sorted([*places.values(), *lanes.values()], key=lambda p: (sum(p.span), p.span)):
        levels[place.level].append(place)
    width = max(sum(place.width + _APART for place in row) for row in levels.values())
    for _, row in sorted(levels.items()):
        wanted = [
            width * sum(place.span) / 2 / max(words, 1) if place.height else places[place.span].x
            for place in row
        ]
        _spread(row, wanted, width)
    top = 0.0
    for _, row in sorted(levels.items(), reverse=True):
        height = max(place.height for place in row)
        for place in row:
            place.top, place.bottom = top, top + height
        top += height + _BETWEEN_LEVELS
    return places, lanes


def _style(edge: Hyperedge) -> tuple[str, bool]:
    """Lines that look alike and end alike run together."""
    return edge.model, edge.chosen


def _spread(places: Sequence[_Place], wanted: Sequence[float], width: float) -> None:
    """Keep the order, and move cards apart by the least squares: isotonic regression."""
    taken, pools = 0.0, list[list[float]]()
    for place, x in zip(places, wanted, strict=True):
        place.x = taken + place.width / 2
        taken += place.width + _APART
        pools.append([x - place.x])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    shifts = (min(max(fmean(pool), 0), width - taken) for pool in pools for _ in pool)
    for place, shift in zip(places, shifts, strict=True):
        place.x += shift
