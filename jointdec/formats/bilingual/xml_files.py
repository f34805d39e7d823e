"""Parsing XML without reaching outside the file, and editing it without rewriting the rest."""

import codecs
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias, cast

from lxml import etree

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.bilingual.whole_files import BOM, MAX_FILE_BYTES, Edit, decoded, edited
from jointdec.formats.encodings import encoding_of
from jointdec.formats.lines import read_bytes
from jointdec.formats.markup import escape

Element: TypeAlias = etree._Element

XML_LANG, XML_SPACE = (f"{{http://www.w3.org/XML/1998/namespace}}{n}" for n in ("lang", "space"))

_UTF_16 = {codecs.BOM_UTF16_LE: "UTF-16-LE", codecs.BOM_UTF16_BE: "UTF-16-BE"}
_DECLARED = re.compile(rb"<\?xml\s[^>]*encoding|\xef\xbb\xbf")
_QUOTED = r""" "[^"]*+" | '[^']*+' """
_MARKUP = re.compile(
    rf"""<!--.*?--> | <!\[CDATA\[.*?\]\]> | <\?.*?\?> | <! (?:{_QUOTED}|[^>\[])*+
    | (?P<end></[^>]*+>) | (?P<start><(?:{_QUOTED}|[^>])*+>)""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(rf"\s++ ([^\s=]++) \s*+=\s*+ ({_QUOTED})", re.VERBOSE)
_NAME = re.compile(r"<([^\s/>]++)")


class XmlFile:
    def __init__(self, path: StrPath, root_name: str) -> None:
        self.path, data = path, read_bytes(path, MAX_FILE_BYTES)
        # A file that states its encoding keeps it. Making a Path drops the one that the user gave.
        given = Path(path) if data[:2] in _UTF_16 or _DECLARED.match(data) else path
        self._encoding = _UTF_16.get(data[:2]) or encoding_of(given, data)
        self.text = decoded(data, self._encoding, given)
        self.root = _parse(self.text, path)
        if (name := name_in(self.root)) != root_name:
            where = place(path, line_of(self.root))
            raise Error(f"{where}: the outer element must be <{root_name}>, not <{name}>")

    def tag(self, name: str) -> str:
        """The name in the namespace of the outer element."""
        return str(etree.QName(etree.QName(self.root).namespace, name))

    def with_edits(self, edits: Iterable[Edit]) -> bytes:
        return edited(self.text, edits).encode(self._encoding, "xmlcharrefreplace")


class Extent(NamedTuple):
    """Where an element and its content begin and end in the file's text."""

    begin: int
    content_begin: int
    content_end: int
    end: int


class Layout:
    """Where each element is written. lxml would write quotes, spaces and entities its own way."""

    def __init__(self, file: XmlFile) -> None:
        self._text, found, unclosed = file.text, list[Extent](), list[int]()
        for markup in _MARKUP.finditer(file.text):
            if markup["start"]:
                if not markup[0].endswith("/>"):
                    unclosed.append(len(found))
                found.append(Extent(markup.start(), *[markup.end()] * 3))
            elif markup["end"]:
                at = unclosed.pop()
                found[at] = found[at]._replace(content_end=markup.start(), end=markup.end())
        elements = list(file.root.iter("*"))
        if len(elements) != len(found):
            cause = "has an entity that holds elements; write them out with `xmllint --noent`"
            raise Error(f"{name_of(file.path)} {cause}")
        self.extents = dict(zip(elements, found, strict=True))

    def whole(self, element: Element) -> str:
        return self._text[self.extents[element].begin : self.extents[element].end]

    def start_tag(self, element: Element) -> str:
        return self._text[self.extents[element].begin : self.extents[element].content_begin]

    def end_tag(self, element: Element) -> str:
        return self._text[self.extents[element].content_end : self.extents[element].end]

    def indentation(self, element: Element) -> str:
        """The line end and the spaces before an element that begins a line, or else nothing."""
        begin = self.extents[element].begin
        before = self._text[self._text.rfind(">", 0, begin) + 1 : begin]
        found = re.search(r"(\r\n|\n|\r)[ \t]*+\Z", before)
        return found[0] if found else ""

    def set_attributes(self, element: Element, values: Mapping[str, str]) -> Edit:
        return Edit(*self.extents[element][:2], with_attributes(self.start_tag(element), values))

    def set_content(self, element: Element, content: str, values: Mapping[str, str]) -> Edit:
        extent, tag = self.extents[element], with_attributes(self.start_tag(element), values)
        return Edit(extent.begin, extent.end, enclosed(content, tag))


def enclosed(content: str, start_tag: str) -> str:
    if start_tag.endswith("/>"):
        start_tag = f"{start_tag[:-2].rstrip()}>"
    return f"{start_tag}{content}</{_NAME.findall(start_tag)[0]}>"


def with_attributes(start_tag: str, values: Mapping[str, str]) -> str:
    quoted = {
        name: '"' + escape(text).replace('"', "&quot;") + '"' for name, text in values.items()
    }
    edits, end = [], len(_NAME.findall(start_tag)[0]) + 1
    for found in _ATTRIBUTE.finditer(start_tag):
        end = found.end()
        if found[1] in quoted:
            edits.append(Edit(*found.span(2), quoted.pop(found[1])))
    added = "".join(f" {name}={value}" for name, value in quoted.items())
    return edited(start_tag, [*edits, Edit(end, end, added)])


def sibling_tag(start_tag: str, name: str) -> str:
    """A start tag with the other's prefix, namespaces and handling of white space."""
    prefix, colon, _ = _NAME.findall(start_tag)[0].rpartition(":")
    kept = (a[0] for a in _ATTRIBUTE.finditer(start_tag) if a[1].startswith(("xmlns", "xml:space")))
    return f"<{prefix}{colon}{name}{''.join(kept)}>"


def name_in(element: Element) -> str:
    """Its name without the namespace. A comment or a processing instruction has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def line_of(element: Element) -> int:
    return cast(int, element.sourceline)


def inherited(element: Element, attribute: str) -> str | None:
    """The attribute of the element, or of its nearest ancestor that has it."""
    holders = (element, *element.iterancestors())
    return next((each.get(attribute) for each in holders if attribute in each.attrib), None)


def _parse(text: str, path: StrPath) -> Element:
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities="internal",  # type: ignore[arg-type]
        load_dtd=False,
        no_network=True,
    )
    try:
        root = etree.fromstring(text.removeprefix(BOM).encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        line, cause = error.lineno or 1, re.sub(r",? line \d+, column \d+$", "", error.msg).strip()
        if re.match("Entity .* not defined", cause):
            cause += "; entities from other files are never read"
        raise Error(f"{place(path, line)}: broken XML: {cause}") from None
    return root
