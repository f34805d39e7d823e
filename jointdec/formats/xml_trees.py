"""Moses's XML trees: nested `<tree>` elements, or empty ones that name their `span` of words."""

from collections.abc import Mapping
from dataclasses import dataclass

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.formats.lines import split_words

_WRAPPER = "<sentence>"  # a line may hold several elements, and words outside them


@dataclass
class _Node:
    label: str
    begin: int
    end: int | None  # None until its element closes, if it names no span


def bracketed(xml: str) -> str:
    """The same tree in brackets."""
    nodes, words = _read(xml)
    # Moses lists the nodes of one span from the bottom up, as their elements close.
    agenda = nodes[::-1]
    agenda.sort(key=lambda node: (node[1], -node[2]))
    if any(end > len(words) for _, _, end in agenda):
        raise Error(f"not a Moses XML tree: a span reaches past its {len(words)} words")
    if not agenda or agenda[0][1:] != (0, len(words)):
        agenda.insert(0, ("ROOT", 0, len(words)))
    agenda.reverse()
    parts, open_ends = list[str](), list[int]()
    for at, word in enumerate(words):
        while agenda and agenda[-1][1] == at:
            label, _, end = agenda.pop()
            if open_ends and end > open_ends[-1]:
                raise Error(f"not a Moses XML tree: the span {at}-{end - 1} crosses another")
            parts.append(f"({_core.escape_brackets('_'.join(split_words(label)))}")
            open_ends.append(end)
        parts.append(_core.escape_brackets(word))
        while open_ends and open_ends[-1] == at + 1:
            parts.append(")")
            open_ends.pop()
    return " ".join(parts)


def _read(xml: str) -> tuple[list[tuple[str, int, int]], list[str]]:
    """The label, first word and end of each node that covers a word, and the words."""
    from xml.parsers import expat

    closed, words, text, open_nodes = [], list[str](), list[str](), list[_Node]()

    def end_text() -> None:
        words.extend(split_words("".join(text).replace("\n", " ")))
        text.clear()

    def start(_: str, attributes: Mapping[str, str]) -> None:
        end_text()
        begin, end = _span(attributes["span"]) if "span" in attributes else (len(words), None)
        open_nodes.append(_Node(attributes.get("label", "").strip(), begin, end))

    def close(_: str) -> None:
        end_text()
        node = open_nodes.pop()
        end = len(words) if node.end is None else node.end
        if node.label and node.begin < end:
            closed.append((node.label, node.begin, end))

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, close
    parser.CharacterDataHandler = text.append
    try:
        parser.Parse(f"{_WRAPPER}{xml}{_WRAPPER.replace('<', '</')}", True)
    except expat.ExpatError as error:
        at = min(error.offset - len(_WRAPPER), len(xml)) + 1
        cause = f"{expat.ErrorString(error.code)} at character {at}"
        raise Error(f"not a Moses XML tree: {cause}") from None
    return closed, words


def _span(text: str) -> tuple[int, int]:
    """`2-4` and `3` count words from 0, and include the last."""
    first, _, last = text.partition("-")
    try:
        begin, end = int(first), int(last or first) + 1
    except ValueError:
        begin = end = 0
    if begin >= end:
        raise Error(f'not a Moses XML tree: {text[:20]!r} is no span such as "0-2"')
    return begin, end
