"""The markup of test sets: NIST SGML, mteval XML and WMT XML.

One scanner reads all three. Real SGML sets have bare `&` and `<` in their text, which an XML
parser refuses and an HTML parser rewrites. No DTD is read, so no entity is fetched or expanded.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.lines import split_words

Role = Literal["source", "reference", "translation"]


class Document(NamedTuple):
    id: str
    attributes: Mapping[str, str]  # its own, over those of the set around it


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


_ROLES: dict[str, Role] = {
    "srcset": "source",
    "refset": "reference",
    "tstset": "translation",
    "src": "source",
    "ref": "reference",
    "hyp": "translation",
}
_CONTAINERS = {"mteval", "dataset", "doc", *_ROLES}
_AUTHOR_ATTRIBUTES = ("translator", "system", "sysid", "refid")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}

# Patterns are compiled on first use, since most runs of the decoder see no markup.
_ATTRIBUTE = r"""(?<![\w.:-])([\w.:-]++)\s*+=\s*+("[^"<]*"|'[^'<]*'|[^\s<>]+)"""
_OPENING = rf"""(?isx) \s* (?:
      <\?xml \s+ version
    | <!doctype \s+ (?:mteval|dataset|(?:src|ref|tst)set) \b
    | < (?: mteval | dataset | (?:src|ref|tst)set | doc(?=[^>]*\sdocid) )
      (?: (?:\s+ {_ATTRIBUTE})* \s* > \s* (?:<|$) | (?:\s+ {_ATTRIBUTE})+ \s* $ ) )"""
_MARKUP = r"""(?isx)
      <!-- .*? (?:-->|\Z)
    | <!doctype [^\[>]* (?: \[ .*? (?:\]\s*>|\Z) )?
    | < (?P<closes>/?) (?P<name>[a-z][\w.:-]*+)
      (?P<attributes> (?: =\s*"[^"<]*" | =\s*'[^'<]*' | [^<>] )*+ ) >"""
_SEGMENT_END = r"(?is)<!\[CDATA\[.*?(?:\]\]>|\Z)|(?P<end></seg\s*>)|(?P<next><seg\s+id\s*=)"
_ESCAPE = r"(?is)<!\[CDATA\[(.*?)\]\]>|&(amp|lt|gt|quot|apos);|&#([0-9]{1,7}|x[0-9a-f]{1,6});"


def opens_test_set(first_line: str) -> bool:
    """Whether a file's first line that is not blank is a test set's tag or declaration."""
    return first_line.lstrip().startswith("<") and bool(re.match(_OPENING, first_line))


def read_passages(lines: Iterable[str], path: StrPath) -> list[Passage]:
    passages: list[Passage] = []
    inside: list[_Element] = []
    passage = None
    for element in _elements("\n".join(lines), path):
        if element.name == "seg":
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
    translated: Iterable[tuple[Segment, str]], system: str = "jointdec"
) -> Iterator[str]:
    """A NIST `tstset` with each source segment's translation. It is well-formed XML too."""
    current = None
    for segment, translation in translated:
        document = segment.document or Document("1", {})
        if current is None:
            yield _set_tag(document.attributes, system)
        if current != document.id:
            if current is not None:
                yield "</doc>"
            kept = {k: v for k, v in document.attributes.items() if k in ("genre", "origlang")}
            yield _tag("doc", docid=document.id, sysid=system, **kept)
            current = document.id
        yield f"{_tag('seg', id=segment.id)}{_escape(translation)}</seg>"
    yield _set_tag({}, system) if current is None else "</doc>"
    yield "</tstset>"


class _Element(NamedTuple):
    name: str  # that of an end tag begins with "/"
    attributes: dict[str, str]
    line: int
    text: str = ""


def _elements(text: str, path: StrPath) -> Iterator[_Element]:
    """Whole segments, and the tags that group them."""
    markup, segment_end = re.compile(_MARKUP), re.compile(_SEGMENT_END)
    position, counted, line = 0, 0, 1
    while tag := markup.search(text, position):
        position = tag.end()
        name = (tag["name"] or "").lower()
        if name != "seg" and name not in _CONTAINERS:
            continue
        line += text.count("\n", counted, tag.start())
        counted = tag.start()
        attributes = _attributes(tag["attributes"].removesuffix("/"))
        is_empty = tag["attributes"].endswith("/")
        if name != "seg":
            if not is_empty:
                yield _Element(tag["closes"] + name, attributes, line)
        elif tag["closes"]:
            raise Error(f"{place(path, line)}: this </seg> closes no <seg>")
        elif is_empty:
            yield _Element(name, attributes, line)
        else:
            end = next((m for m in segment_end.finditer(text, position) if m.lastgroup), None)
            if end is None or not end["end"]:
                raise Error(f"{place(path, line)}: this <seg> has no </seg>")
            content = re.sub("[\r\n]", " ", _unescape(text[position : end.start()]))
            yield _Element(name, attributes, line, " ".join(split_words(content)))
            position = end.end()


def _attributes(text: str) -> dict[str, str]:
    return {
        name.lower(): _unescape(value[1:-1] if value[0] in "\"'" else value).strip()
        for name, value in re.findall(_ATTRIBUTE, text)
    }


def _role_and_author(inside: list[_Element]) -> tuple[Role | None, str]:
    role = next((_ROLES[outer.name] for outer in reversed(inside) if outer.name in _ROLES), None)
    given = {name: value for outer in inside for name, value in outer.attributes.items()}
    return role, next((given[name] for name in _AUTHOR_ATTRIBUTES if name in given), "")


def _document(inside: list[_Element]) -> Document:
    # WMT XML calls both the set's and the document's name `id`, and the source's language `lang`.
    nist_names = {("dataset", "id"): "setid", ("doc", "id"): "docid", ("src", "lang"): "srclang"}
    attributes = {
        nist_names.get((outer.name, name), name): value
        for outer in inside
        for name, value in outer.attributes.items()
    }
    return Document(attributes.get("docid", "1"), attributes)


def _unescape(text: str) -> str:
    return re.sub(_ESCAPE, _character, text)


def _character(escape: re.Match[str]) -> str:
    literal, name, number = escape.groups()
    if literal is not None:
        return literal
    if name:
        return _ENTITIES[name.lower()]
    code = int(number[1:], 16) if number[0] in "xX" else int(number)
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else escape[0]


def _escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _tag(name: str, /, **attributes: str) -> str:
    quoted = {key: _escape(value).replace('"', "&quot;") for key, value in attributes.items()}
    return f"<{name}" + "".join(f' {key}="{value}"' for key, value in quoted.items()) + ">"


def _set_tag(source: Mapping[str, str], system: str) -> str:
    defaults = {"setid": "test", "srclang": "any", "trglang": "any"}
    return _tag("tstset", **{k: source.get(k, v) for k, v in defaults.items()}, sysid=system)
