"""Reading the segments of XLIFF 1.2 and 2."""

from collections.abc import Iterator
from typing import NamedTuple

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, place
from jointdec.formats.bilingual.codes import Coded, Content, has_text
from jointdec.formats.bilingual.inline import InlineReader, text_in
from jointdec.formats.bilingual.language_tags import tag_of
from jointdec.formats.bilingual.records import FUZZY, LOCKED, UNTRANSLATED, Document, Entry
from jointdec.formats.bilingual.xml_files import (
    XML_LANG,
    Element,
    Layout,
    XmlFile,
    inherited,
    line_of,
)

# XLIFF 2 has no state for a translation that needs review, but lets each tool add its own.
OUR_SUBSTATE = "jointdec:needs-review"

_NEW = ("new", "needs-translation", "initial")
_FINISHED = ("final", "signed-off", "reviewed")
_SUGGESTIONS = ("mt-suggestion", "leveraged-mt", "tm-suggestion", "fuzzy-match")
_SDL = "{http://sdl.com/FileTypes/SdlXliff/1.0}"


class Place(NamedTuple):
    """A source element and its target, if it has one."""

    source: Element
    target: Element | None


class Segment(NamedTuple):
    own: Place  # It differs from `outer` if the segment is an `<mrk>` of a `<seg-source>`.
    outer: Place
    source: Content
    target: Content
    status: str | None  # why it gives no pair to train on
    name: str


class XliffFile(XmlFile):
    def __init__(self, path: StrPath) -> None:
        super().__init__(path, "xliff")
        self.is_version_2 = self.root.get("version", "").startswith("2")
        self.files = list(self.root.iter(self.tag("file")))

    def languages(self, file: Element) -> tuple[str | None, str | None]:
        if self.is_version_2:
            return tag_of(self.root.get("srcLang")), tag_of(self.root.get("trgLang"))
        targets = file.iterfind(f".//{self.tag('trans-unit')}/{self.tag('target')}")
        target = file.get("target-language") or next((t.get(XML_LANG) for t in targets), None)
        return tag_of(file.get("source-language")), tag_of(target)

    def segments(self, file: Element, layout: Layout | None = None) -> Iterator[Segment]:
        if self.is_version_2:
            for unit in file.iter(self.tag("unit")):
                yield from self._segments_of_version_2(unit, layout)
        else:
            for unit in file.iter(self.tag("trans-unit")):
                yield from self._segments_of_version_1(unit, layout)

    def _segments_of_version_2(self, unit: Element, layout: Layout | None) -> Iterator[Segment]:
        data = {each.get("id"): text_in(each) for each in unit.iter(self.tag("data"))}
        sources, targets = InlineReader(data, layout), InlineReader(data)
        is_locked = inherited(unit, "translate") == "no"
        for part in unit.iterchildren(self.tag("segment"), self.tag("ignorable")):
            own = self._place_in(part)
            source = sources.read(own.source)
            target = () if own.target is None else targets.read(own.target)
            if part.tag == self.tag("segment"):
                state = (
                    "needs-review" if part.get("subState") == OUR_SUBSTATE else part.get("state")
                )
                status = LOCKED if is_locked else _status(source, target, state or "")
                yield Segment(own, own, source, target, status, unit.get("name", ""))

    def _segments_of_version_1(self, unit: Element, layout: Layout | None) -> Iterator[Segment]:
        outer = self._place_in(unit)
        if (segmented := unit.find(self.tag("seg-source"))) is not None:
            outer = outer._replace(source=segmented)
        is_locked = inherited(unit, "translate") == "no"
        is_locked |= unit.get("restype") == "x-gettext-domain-header"
        attributes = {} if outer.target is None else dict(outer.target.items())
        state = "final" if unit.get("approved") == "yes" else str(attributes.get("state", ""))
        if not state and attributes.get("state-qualifier") in _SUGGESTIONS:
            state = "needs-review"
        # Trados keeps the state of each segment apart from its text.
        records = {each.get("id"): each for each in unit.iter(f"{_SDL}seg")}
        for own in self._marked_segments(outer) or [outer]:
            source = InlineReader(layout=layout).read(own.source)
            target = () if own.target is None else InlineReader().read(own.target)
            status = LOCKED if is_locked else _status(source, target, state)
            if (record := records.get(own.source.get("mid"))) is not None:
                if status == UNTRANSLATED and record.get("locked") == "true":
                    status = LOCKED
                elif not status and record.get("conf", "").startswith(("Draft", "Rejected")):
                    status = FUZZY
            yield Segment(own, outer, source, target, status, unit.get("resname", ""))

    def _place_in(self, parent: Element) -> Place:
        if (source := parent.find(self.tag("source"))) is None:
            raise Error(f"{place(self.path, line_of(parent))}: this element has no <source>")
        return Place(source, parent.find(self.tag("target")))

    def _marked_segments(self, outer: Place) -> list[Place]:
        """None are found if the target has text that is not cut as the source is."""
        sources = self._marks_in(outer.source)
        targets = {mark.get("mid"): mark for mark in self._marks_in(outer.target)}
        places = [Place(mark, targets.pop(mark.get("mid"), None)) for mark in sources]
        if outer.target is None or not text_in(outer.target).strip():
            return places
        return places if all(each.target is not None for each in places) else []

    def _marks_in(self, element: Element | None) -> list[Element]:
        if element is None:
            return []
        return [
            mark
            for mark in element.iter(self.tag("mrk"))
            if mark.get("mtype") == "seg"
            if all(each.get("mtype") != "seg" for each in mark.iterancestors())
        ]


def read_xliff(path: StrPath) -> list[Document]:
    xliff, documents = XliffFile(path), []
    for file in xliff.files:
        documents.append(document := Document([*xliff.languages(file)]))
        for segment in xliff.segments(file):
            if segment.status:
                document.skipped[segment.status] += 1
            else:
                texts = {0: segment.source, 1: segment.target}
                document.entries.append(
                    Entry(texts, line_of(segment.own.source), name=segment.name)
                )
    return documents


def _status(source: Content, target: Content, state: str) -> str | None:
    coded = Coded(source)
    translation = Coded(target, coded).text.strip()
    # Many tools fill a new target with a copy of the source, or with only its codes.
    is_copy = state in _NEW and translation == coded.text.strip()
    if not translation or is_copy or (has_text(source) and not has_text(target)):
        return LOCKED if state in _FINISHED or not coded.text.strip() else UNTRANSLATED
    return FUZZY if state in _NEW or state.startswith("needs-") else None
