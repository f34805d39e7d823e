"""The structure of marked-up test sets: NIST SGML, mteval XML and WMT XML."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.languages import ANY_LANGUAGE, known_language
from jointdec.formats.markup import ATTRIBUTE, Element, escape, read_elements, start_tag

Role = Literal["source", "reference", "translation"]


class Document(NamedTuple):
    id: str
    attributes: Mapping[str, str]  # its own, and those of the elements around it


class Segment(NamedTuple):
    text: str
    id: str
    line: int
    document: Document | None = None  # plain text has none

    @property
    def key(self) -> tuple[str, str]:
        return (self.document.id if self.document else "", self.id)


class Passage(NamedTuple):
    """One document's source text, or one translator's or system's version of it."""

    role: Role | None
    author: str
    segments: list[Segment]

    @property
    def target_language(self) -> str | None:
        """The language that the markup gives for a reference or a translation."""
        document = self.segments[0].document if self.segments else None
        return known_language(document.attributes.get("trglang")) if document else None


_ROLES: dict[str, Role] = {
    "srcset": "source",
    "refset": "reference",
    "tstset": "translation",
    "src": "source",
    "ref": "reference",
    "hyp": "translation",
}
# WMT's sets put other versions of a text, such as a corrected transcript, in this element.
_SUPPLEMENT = "supplemental"
_CONTAINERS = {"mteval", "dataset", "doc", _SUPPLEMENT, *_ROLES}
# NIST's names for the attributes of WMT XML, by element and attribute.
_NIST_NAMES = {
    ("dataset", "id"): "setid",
    ("doc", "id"): "docid",
    ("src", "lang"): "srclang",
    ("ref", "lang"): "trglang",
    ("hyp", "lang"): "trglang",
    ("hyp", "language"): "trglang",
}
_AUTHOR_ATTRIBUTES = ("translator", "system", "sysid", "refid")

_OPENING = rf"""(?isx) \s* (?:
      <\?xml \s+ version
    | <!doctype \s+ (?:mteval|dataset|(?:src|ref|tst)set) \b
    | < (?: mteval | dataset | (?:src|ref|tst)set | doc(?=[^>]*\sdocid) )
      (?: (?:\s+ {ATTRIBUTE})* \s* > \s* (?:<|$) | (?:\s+ {ATTRIBUTE})+ \s* $ ) )"""


def opens_test_set(first_line: str) -> bool:
    """Whether a file's first line that is not blank is a test set's tag or declaration."""
    return first_line.lstrip().startswith("<") and bool(re.match(_OPENING, first_line))


def read_passages(lines: Iterable[str], path: StrPath) -> list[Passage]:
    passages: list[Passage] = []
    inside: list[Element] = []
    passage = None
    for element in read_elements("\n".join(lines), _CONTAINERS, path):
        if element.name == "seg":
            if any(outer.name == _SUPPLEMENT for outer in inside):
                continue
            if passage is None:
                passage = Passage(*_role_and_author(inside), [])
                passages.append(passage)
                document, ids = _document(inside), set[str]()
            segment_id = element.attributes.get("id", str(len(ids) + 1))
            if segment_id in ids:
                cause = f"document {document.id!r} has a second segment {segment_id!r}"
                raise Error(f"{place(path, element.line)}: {cause}")
            ids.add(segment_id)
            passage.segments.append(Segment(element.text, segment_id, element.line, document))
            continue
        passage = None
        # SGML may leave out end tags, so a tag also ends what an earlier one of its name began.
        names = [outer.name for outer in inside]
        if (name := element.name.removeprefix("/")) in names:
            del inside[names.index(name) :]
        if name == element.name:
            inside.append(element)
    if inside:
        cause = f"<{inside[0].name}> is never closed; the file may be cut off"
        raise Error(f"{place(path, inside[0].line)}: {cause}")
    if not passages:
        raise Error(f"{name_of(path)} has no <seg> element, so it is no test set; check the file")
    return passages


def sgml_lines(
    translated: Iterable[tuple[Segment, str]],
    system: str = "jointdec",
    *,
    source_lang: str | None = None,
    target_lang: str | None = None,
) -> Iterator[str]:
    """A NIST `tstset` with each source segment's translation. It is well-formed XML too.

    mteval demands that its files agree on the languages. So the source set's attributes are kept,
    and the system's languages are used only where that set gives none.
    """

    def set_tag(source: Mapping[str, str]) -> str:
        languages = {
            "srclang": source.get("srclang") or source_lang or ANY_LANGUAGE,
            "trglang": known_language(source.get("trglang")) or target_lang or ANY_LANGUAGE,
        }
        return start_tag(
            "tstset", {"setid": source.get("setid", "test"), **languages, "sysid": system}
        )

    current = None
    for segment, translation in translated:
        document = segment.document or Document("1", {})
        if current is None:
            yield set_tag(document.attributes)
        if current != document.id:
            if current is not None:
                yield "</doc>"
            kept = {k: v for k, v in document.attributes.items() if k in ("genre", "origlang")}
            yield start_tag("doc", {"docid": document.id, "sysid": system, **kept})
            current = document.id
        yield f"{start_tag('seg', {'id': segment.id})}{escape(translation)}</seg>"
    yield set_tag({}) if current is None else "</doc>"
    yield "</tstset>"


def _role_and_author(inside: list[Element]) -> tuple[Role | None, str]:
    role = next((_ROLES[outer.name] for outer in reversed(inside) if outer.name in _ROLES), None)
    given = {name: value for outer in inside for name, value in outer.attributes.items()}
    return role, next((given[name] for name in _AUTHOR_ATTRIBUTES if name in given), "")


def _document(inside: list[Element]) -> Document:
    attributes = {
        _NIST_NAMES.get((outer.name, name), name): value
        for outer in inside
        for name, value in outer.attributes.items()
    }
    return Document(attributes.get("docid", "1"), attributes)
