"""The content of a segment of TMX or XLIFF, as text and codes."""

import re
from collections.abc import Mapping
from dataclasses import replace

from jointdec.formats.bilingual.codes import STAND_IN, Code, Content, Role
from jointdec.formats.bilingual.xml_files import XML_SPACE, Element, Layout, inherited, name_in
from jointdec.formats.markup import escape

_WRAPPERS = ("g", "pc", "mrk", "hi")  # Their content is text. Any other element's is native code.
_ANNOTATIONS = ("mrk", "sm", "em", "hi")
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("bpt", "bx", "sc", "sm"), "open"),
    **dict.fromkeys(("ept", "ex", "ec", "em"), "close"),
}
_POSITIONS: dict[str | None, Role] = {
    "begin": "open",
    "open": "open",
    "end": "close",
    "close": "close",
}
_LINE_BREAKS = {"lb", "pb", "xlf:lb", "xlf:pb", "LINE_BREAK"}
# Some tools write the two tags of an HTML element as single codes. Angular says so in their ids.
_HTML_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*+)[^<>]*+(?<!/)>")
_ANGULAR_ID = re.compile(r"(?:START|(CLOSE))_(\w+?)(?:_[0-9]+)?")
# Unless white space is to be preserved, a line break before an indentation is the XML's own layout.
_WHITE_SPACE = re.compile(r"[ \t\n]++")


class InlineReader:
    """Reads the segments of one side of a unit in order, since an annotation may span several."""

    def __init__(self, data: Mapping[str | None, str] | None = None, layout: Layout | None = None):
        """`data` is the unit's `<originalData>` by id. With a `layout`, codes have their markup."""
        self._data, self._layout = data or {}, layout
        self._locks: set[str] = set()  # the open `<sm translate="no">`
        self._parts: list[str | Code] = []

    def read(self, segment: Element) -> Content:
        self._parts = []
        self._add_content(segment)
        if inherited(segment, XML_SPACE) == "preserve":
            return self._parts
        return [
            _unfolded(part, at == 0, at == len(self._parts) - 1) if isinstance(part, str) else part
            for at, part in enumerate(self._parts)
        ]

    def _add_content(self, element: Element) -> None:
        text = [element.text or ""]
        for child in element:
            if name_in(child):
                self._add_text("".join(text))
                self._add_element(child)
                text = []
            text.append(child.tail or "")
        self._add_text("".join(text))

    def _add_text(self, text: str) -> None:
        """Text that is locked, or that looks like a stand-in, is kept by making it a code."""
        for part in filter(None, [text] if self._locks else STAND_IN.split(text)):
            is_kept = self._locks or STAND_IN.fullmatch(part)
            code = Code("single", native=part, markup=escape(part), keeps_order=bool(self._locks))
            self._parts.append(code if is_kept else part)

    def _add_element(self, element: Element) -> None:
        name, get, layout = name_in(element), element.get, self._layout
        code = Code(
            "single",
            name=get("x") or get("id") or get("mid") or "",
            keeps_order=get("canReorder") in ("no", "firstNo"),
            is_annotation=name in _ANNOTATIONS and not _is_locked(element),
        )
        if name in _WRAPPERS and not _is_locked(element) and (element.text or len(element)):
            link, plain = f"element {len(self._parts)}", "" if code.is_annotation else None
            opening = replace(
                code, role="open", link=link, native=self._native(get("dataRefStart"), plain)
            )
            closing = replace(
                code, role="close", link=link, native=self._native(get("dataRefEnd"), plain)
            )
            if layout:
                opening.markup, closing.markup = layout.start_tag(element), layout.end_tag(element)
            self._parts.append(opening)
            self._add_content(element)
            self._parts.append(closing)
            return
        code.markup = layout.whole(element) if layout else ""
        code.native = self._native(get("dataRef"), text_in(element) or get("equiv-text"))
        code.breaks_line = not _LINE_BREAKS.isdisjoint([get("ctype"), get("subType"), code.name])
        if name in _ROLES:
            code.role = _ROLES[name]
            code.link = get("startRef") or get("rid") or get("i") or get("id") or ""
        elif name == "it":
            code.role, code.link = _POSITIONS.get(get("pos"), "single"), f"it {len(self._parts)}"
        elif half := _ANGULAR_ID.fullmatch(code.name) or _HTML_TAG.fullmatch(code.native or ""):
            code.role, code.link = "close" if half[1] else "open", f"html {half[2]}"
        if name == "sm" and _is_locked(element):
            self._locks.add(code.link)
        elif name == "em":
            self._locks.discard(code.link)
        self._parts.append(code)

    def _native(self, reference: str | None, otherwise: str | None) -> str | None:
        return self._data.get(reference, otherwise) if reference else otherwise


def text_in(element: Element) -> str:
    return "".join(map(str, element.itertext()))


def _is_locked(element: Element) -> bool:
    return element.get("mtype") == "protected" or any(
        str(name).rpartition("}")[2] == "translate" and value == "no"
        for name, value in element.items()
    )


def _unfolded(text: str, is_first: bool, is_last: bool) -> str:
    def unfold(found: re.Match[str]) -> str:
        if "\n" not in found[0] or found[0].endswith("\n"):
            return found[0]
        is_outer = (is_first and not found.start()) or (is_last and found.end() == len(text))
        return "" if is_outer else " "

    return _WHITE_SPACE.sub(unfold, text)
