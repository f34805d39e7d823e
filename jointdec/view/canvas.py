"""What the SVG pictures have in common: shapes, text and the models' colours."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple
from xml.etree import ElementTree

from jointdec.view.text_widths import text_width

INK, FAINT, LINE, GOLD = "#1c2330", "#667085", "#b4bcc9", "#e8a800"
MARGIN = 12
FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"

# These can be told apart under the common kinds of colour blindness, and are dark enough for text.
_USUAL = {
    "hiero": "#0b6bb5",
    "t2s": "#c8500a",
    "phrase": "#0a8060",
    "s2t": "#7446b8",
    "t2t": "#bd3f80",
}
_COLOURS = (*_USUAL.values(), "#7d6608", "#0b7f91", "#7a4a3a")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def model_colours(models: Iterable[str]) -> dict[str, str]:
    """A model that is named after its kind has the same colour in every picture."""
    names = sorted(set(models))
    taken = [_USUAL[name] for name in names if name in _USUAL]
    free = iter([colour for colour in _COLOURS if colour not in taken] * len(names))
    return {name: _USUAL.get(name) or next(free) for name in names}


def tint(colour: str, strength: float) -> str:
    """The colour mixed with white. It is opaque, so that nested boxes do not blend."""
    channels = (round(255 - (255 - value) * strength) for value in bytes.fromhex(colour[1:]))
    return f"#{bytes(channels).hex()}"


def printable(text: str) -> str:
    """XML has no way to spell most control characters, so they become their Unicode pictures."""
    return _NOT_IN_XML.sub(lambda c: chr(0x2400 + ord(c[0])) if c[0] < " " else "\ufffd", text)


class Run(NamedTuple):
    """A stretch of text in one style."""

    text: str
    colour: str = INK
    size: float = 13
    bold: bool = False


def runs_width(runs: Iterable[Run]) -> float:
    return sum(text_width(run.text, run.size, run.bold) for run in runs)


class Canvas:
    """Styles are attributes, so a picture looks the same alone, in a page and in a notebook."""

    def __init__(self, element: ElementTree.Element | None = None) -> None:
        self.element = ElementTree.Element("g") if element is None else element

    def add(self, tag: str, text: str | None = None, /, **attributes: str | float) -> "Canvas":
        """Add an element. An underscore in an attribute's name stands for a hyphen."""
        spelled = {
            name.strip("_").replace("_", "-"): value if isinstance(value, str) else _number(value)
            for name, value in attributes.items()
        }
        element = ElementTree.SubElement(self.element, tag, spelled)
        element.text = text
        return Canvas(element)

    def span_group(self, span: tuple[int, int], tooltip: str, **attributes: str) -> "Canvas":
        """A group that stands for a span of the source, and that the page lets one click."""
        group = self.add("g", data_span=f"{span[0]}-{span[1]}", **attributes)
        group.add("title", tooltip)
        return group

    def text(self, x: float, y: float, runs: Sequence[Run], anchor: str = "start") -> None:
        """A line of text. The page narrows it to `data-room` if the reader's font is wider."""
        line = self.add("text", x=x, y=y, text_anchor=anchor, data_room=runs_width(runs))
        for run in runs:
            weight = {"font_weight": "bold"} if run.bold else {}
            line.add("tspan", run.text, fill=run.colour, font_size=run.size, **weight)

    def curve(self, *points: tuple[float, float], **style: str | float) -> None:
        """A smooth line through the points, which is vertical at each of them."""
        path = "M{} {}".format(*map(_number, points[0]))
        for (x0, y0), (x1, y1) in pairwise(points):
            path += "C{} {} {} {} {} {}".format(
                *map(_number, (x0, y := (y0 + y1) / 2, x1, y, x1, y1))
            )
        self.add("path", d=path, **style)

    def diamond(self, x: float, y: float) -> None:
        """The mark of a shared node."""
        path = f"M{_number(x)} {_number(y - 5)}l5 5l-5 5l-5-5z"
        self.add("path", d=path, fill=GOLD, stroke="#7a5800", stroke_width=0.8, class_="shared")

    def legend(self, y: float, colours: Mapping[str, str], *, shared: bool) -> float:
        """Draw the key to the models' colours, and give its width."""
        x = 0.0
        for name, colour in colours.items():
            self.add("rect", x=x, y=y - 10, width=11, height=11, rx=2, fill=colour)
            self.text(x + 15, y, [Run(name, INK, 12)])
            x += 29 + text_width(name, 12)
        if shared:
            self.diamond(x + 5, y - 4.5)
            self.text(x + 15, y, [note := Run("shared: several models reach it", INK, 12)])
            x += 15 + runs_width([note])
        return x


class Drawing(NamedTuple):
    canvas: Canvas
    width: float
    height: float


def to_svg(drawings: Sequence[Drawing]) -> str:
    """An SVG document with the drawings one below another."""
    width = round(max((each.width for each in drawings), default=0) + 2 * MARGIN)
    height = round(sum(each.height + 2 * MARGIN for each in drawings))
    root = Canvas().add(
        "svg",
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_family=FONT,
        fill="none",
    )
    root.add("rect", width=width, height=height, fill="white")
    top: float = MARGIN
    for each in drawings:
        root.add("g", transform=f"translate({MARGIN} {_number(top)})").element.extend(
            each.canvas.element
        )
        top += each.height + 2 * MARGIN
    return printable(ElementTree.tostring(root.element, "unicode"))


def message(text: str) -> Drawing:
    canvas, run = Canvas(), Run(text, FAINT)
    canvas.text(0, 13, [run])
    return Drawing(canvas, runs_width([run]), 16)


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")
