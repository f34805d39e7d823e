"""The tags and segments of a test set, from XML or from SGML.

Well-formed XML is read by expat, which opens no DTD or external entity. Real NIST sets are not XML:
they have unquoted attributes, missing end tags, and a bare `&` or `<` in their text. An XML parser
refuses those and an HTML parser rewrites them, so a small scanner reads them.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, place
from jointdec.formats.lines import split_words

ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}

# Patterns are compiled on first use, since most runs of the decoder see no markup.
ATTRIBUTE = r"""(?<![\w.:-])([\w.:-]++)\s*+=\s*+("[^"<]*"|'[^'<]*'|[^\s<>]+)"""
_MARKUP = r"""(?isx)
      <!-- .*? (?:-->|\Z)
    | <!doctype [^\[>]* (?: \[ .*? (?:\]\s*>|\Z) )?
    | < (?P<closes>/?) (?P<name>[a-z][\w.:-]*+)
      (?P<attributes> (?: =\s*"[^"<]*" | =\s*'[^'<]*' | [^<>] )*+ ) >"""
# Inside a segment, a `<!--` that is not closed before the next segment is text.
_COMMENT = r"<!--(?:(?!<!--|-->|<seg\s).)*+-->"
_SEGMENT_END = (
    rf"(?is){_COMMENT}|<!\[CDATA\[.*?(?:\]\]>|\Z)|(?P<end></seg\s*>)|(?P<next><seg\s+id\s*=)"
)
_ESCAPE = (
    rf"(?is){_COMMENT}|<!\[CDATA\[(.*?)\]\]>|&({'|'.join(ENTITIES)});"
    r"|&#([0-9]{1,7}|x[0-9a-f]{1,6});"
)
_START_TAG = rb"""<(?:"[^"]*"|'[^']*'|[^>])*+>"""
# XML has no way to write these characters, not even as numeric references.
_FORBIDDEN = "[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"


class Element(NamedTuple):
    """A whole `<seg>`, or a start or end tag around segments. Names are in lower case."""

    name: str  # that of an end tag begins with "/"
    attributes: dict[str, str]
    line: int
    text: str = ""


def read_elements(text: str, containers: Collection[str], path: StrPath) -> list[Element]:
    """The segments, and the tags that are named in `containers`. `path` is for messages."""
    from xml.parsers.expat import ExpatError

    try:
        return _XmlReader(containers).read(text)
    except ExpatError:
        return list(_scan_sgml(text, containers, path))


def escape(text: str) -> str:
    """Text for XML. A character that XML forbids becomes a space if it is one, or else U+FFFD."""
    text = re.sub(_FORBIDDEN, lambda found: " " if found[0].isspace() else "\ufffd", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def start_tag(name: str, attributes: Mapping[str, str]) -> str:
    quoted = {key: escape(value).replace('"', "&quot;") for key, value in attributes.items()}
    return f"<{name}" + "".join(f' {key}="{value}"' for key, value in quoted.items()) + ">"


class _XmlReader:
    """Tags inside a segment stay in its text, as they do in SGML."""

    def __init__(self, containers: Collection[str]) -> None:
        from xml.parsers import expat

        self._containers = containers
        self._elements: list[Element] = []
        self._pieces: list[str] = []  # of the open segment's text
        self._depth = 0  # how many elements are open, from the segment inwards
        self._end_tags: list[str] = []  # of the open elements inside it
        self._data = b""
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.DefaultHandlerExpand = self._text, self._other

    def read(self, text: str) -> list[Element]:
        self._data = text.encode()
        self._parser.Parse(self._data, True)
        return self._elements

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        lowered, line = name.lower(), self._parser.CurrentLineNumber
        if self._depth:
            # A tag that comes from an entity is not at this place in the file.
            written = re.compile(_START_TAG).match(self._data, self._parser.CurrentByteIndex)
            tag = written[0].decode() if written else start_tag(name, attributes)
            self._pieces.append(_unescape(tag))
            self._end_tags.append("" if tag.endswith("/>") else f"</{name}>")
        elif lowered == "seg" or lowered in self._containers:
            values = {key.lower(): value.strip() for key, value in attributes.items()}
            self._elements.append(Element(lowered, values, line))
        if self._depth or lowered == "seg":
            self._depth += 1

    def _end(self, name: str) -> None:
        if self._depth > 1:
            self._pieces.append(self._end_tags.pop())
        elif self._depth:
            self._elements[-1] = self._elements[-1]._replace(text=_one_line("".join(self._pieces)))
            self._pieces.clear()
        elif name.lower() in self._containers:
            self._elements.append(Element(f"/{name.lower()}", {}, self._parser.CurrentLineNumber))
        self._depth = max(self._depth - 1, 0)

    def _text(self, text: str) -> None:
        if self._depth:
            self._pieces.append(text)

    def _other(self, markup: str) -> None:
        """An entity whose text is in another file stays as it is written. Comments are dropped."""
        if markup.startswith("&"):
            self._text(markup)


def _scan_sgml(text: str, containers: Collection[str], path: StrPath) -> Iterator[Element]:
    markup, segment_end = re.compile(_MARKUP), re.compile(_SEGMENT_END)
    position, counted, line = 0, 0, 1
    while tag := markup.search(text, position):
        position = tag.end()
        name = (tag["name"] or "").lower()
        if name != "seg" and name not in containers:
            continue
        line += text.count("\n", counted, tag.start())
        counted = tag.start()
        attributes = _attributes(tag["attributes"].removesuffix("/"))
        is_empty = tag["attributes"].endswith("/")
        if name != "seg":
            if not is_empty:
                yield Element(tag["closes"] + name, attributes, line)
        elif tag["closes"]:
            raise Error(f"{place(path, line)}: this </seg> closes no <seg>")
        elif is_empty:
            yield Element(name, attributes, line)
        else:
            end = next((m for m in segment_end.finditer(text, position) if m.lastgroup), None)
            if end is None or not end["end"]:
                raise Error(f"{place(path, line)}: this <seg> has no </seg>")
            yield Element(
                name, attributes, line, _one_line(_unescape(text[position : end.start()]))
            )
            position = end.end()


def _one_line(text: str) -> str:
    return " ".join(split_words(re.sub("[\r\n]", " ", text)))


def _attributes(text: str) -> dict[str, str]:
    return {
        name.lower(): _unescape(value[1:-1] if value[0] in "\"'" else value).strip()
        for name, value in re.findall(ATTRIBUTE, text)
    }


def _unescape(text: str) -> str:
    return re.sub(_ESCAPE, _meaning, text)


def _meaning(found: re.Match[str]) -> str:
    """The text that a match of `_ESCAPE` stands for. A comment stands for none."""
    literal, name, number = found.groups()
    if name:
        return ENTITIES[name.lower()]
    if not number:
        return literal or ""
    code = int(number[1:], 16) if number[0] in "xX" else int(number)
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else found[0]
