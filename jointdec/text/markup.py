"""Taking inline tags and accelerator marks out of a line, so that the models see plain text."""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from itertools import accumulate

import regex

from jointdec.text.clean_text import BARRIERS, Accelerator, CleanText, Element, Tag
from jointdec.text.spans import find_spans
from jointdec.text.tokens import Span

_BLOCK_TAGS = (
    "address article aside blockquote body br button caption dd div dl dt figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 head header hr html li main nav ol option p pre section table tbody td "
    "tfoot th thead title tr ul"
)
BLOCKS = set(_BLOCK_TAGS.split())
_MOST_DEPTH = 50  # Tags that nest deeper stay where they are.
_TAG_NAME = regex.compile(r"</?([^\s/>]+)")
_MARKED_WORD = regex.compile(r"(?<![\w&])(\p{L}*+)([_&])(\p{L}++)(?![\w;])")
_MARK_IN_BRACKETS = regex.compile(r"\(([_&])([A-Z0-9])\)")  # as in Chinese and Japanese menus
_CONNECTOR = regex.compile(r"[-:/.,=@_+#×]{0,3}")
_CLUSTER = regex.compile(r"\X")


def clean(
    raw: str, prose: Collection[str], knows: Callable[[str], bool], *, keep_markup: bool
) -> CleanText:
    """In NFC. With `keep_markup` nothing is taken out, and each tag is a span like any other."""
    text, origins = _composed(raw)
    spans = find_spans(text, prose)
    if keep_markup or not (spans or "_" in text or "&" in text):
        return CleanText(text, _merged(text, spans), origins=origins)
    spans, pairs = _paired(text, spans)
    removed = [spans[at] for pair in pairs for at in pair]
    mark = None if "accelerator" in prose else _accelerator(text, spans, knows)
    removed = sorted([*removed, *filter(None, [mark])])
    ends, totals = [r.end for r in removed], [0, *accumulate(r.end - r.begin for r in removed)]

    def moved(at: int) -> int:
        return at - totals[bisect_right(ends, at)]

    def tag(span: Span) -> Tag:
        before, after = text[span.begin - 1 : span.begin], text[span.end : span.end + 1]
        return Tag(text[span.begin : span.end], moved(span.begin), before == " ", after == " ")

    gone = {at for span in removed for at in range(span.begin, span.end)}
    kept = [at for at in range(len(text)) if at not in gone]
    plain = "".join(text[at] for at in kept)
    rest = [
        Span(moved(span.begin), moved(span.end), span.kind)
        for span in spans
        if gone.isdisjoint(range(span.begin, span.end))
    ]
    roots: list[tuple[int, Element]] = []
    for first, last in pairs:  # Inner pairs come first.
        element = Element(tag(spans[first]), tag(spans[last]))
        while roots and roots[-1][0] > first:
            element.children.append(roots.pop()[1])
        element.children.reverse()
        roots.append((first, element))
    accelerator = None
    if mark and mark.end - mark.begin > 1:
        accelerator = Accelerator(text[mark.begin + 1], text[mark.begin + 2], moved(mark.begin) - 1)
    elif mark:
        accelerator = Accelerator(text[mark.begin], text[mark.end], moved(mark.begin))
    places = [origins[at] if origins else (at, at + 1) for at in kept]
    return CleanText(plain, _merged(plain, rest), [e for _, e in roots], accelerator, places)


def _composed(raw: str) -> tuple[str, list[tuple[int, int]] | None]:
    if unicodedata.is_normalized("NFC", raw):
        return raw, None
    parts, origins = [], list[tuple[int, int]]()
    for cluster in _CLUSTER.finditer(raw):
        parts.append(unicodedata.normalize("NFC", cluster[0]))
        origins += [cluster.span()] * len(parts[-1])
    return "".join(parts), origins


def _paired(text: str, given: Sequence[Span]) -> tuple[list[Span], list[tuple[int, int]]]:
    """The spans, with the kind "block" for tags that stay, and the positions of inline pairs."""
    spans, pairs = list(given), []
    open_tags: list[tuple[int, str]] = []
    last_barrier = -1
    for at, span in enumerate(spans):
        if span.kind == "tag":
            name = _TAG_NAME.findall(text[span.begin : span.end])[0].lower()
            if name in BLOCKS or _separates_words(text, spans, at):
                spans[at] = span._replace(kind="block")
            names = [each for _, each in open_tags[-_MOST_DEPTH:]]
            if text[span.begin + 1] != "/":
                if text[span.end - 2] != "/":
                    open_tags.append((at, name))
            elif name in names:
                # Tags that were opened since, such as <img>, need no closing.
                while (opened := open_tags.pop())[1] != name:
                    pass
                first = opened[0]
                has_barrier = last_barrier >= first or spans[at].kind == "block"
                if has_barrier or len(open_tags) >= _MOST_DEPTH:
                    spans[first], spans[at] = (spans[i]._replace(kind="block") for i in (first, at))
                elif text[spans[first].end : span.begin].strip(" \t"):
                    pairs.append((first, at))
        if spans[at].kind in BARRIERS:
            last_barrier = at
    return spans, pairs


def _separates_words(text: str, spans: Sequence[Span], at: int) -> bool:
    """Whether two words would run together without this tag, as in <a>Home</a><a>Help</a>."""
    if at + 1 == len(spans) or spans[at].end != spans[at + 1].begin or spans[at + 1].kind != "tag":
        return False
    begin, end = spans[at].begin, spans[at + 1].end
    is_between_elements = text[begin + 1] == "/" != text[spans[at].end + 1]
    return (
        is_between_elements and text[begin - 1 : begin].isalnum() and text[end : end + 1].isalnum()
    )


def _accelerator(text: str, spans: Sequence[Span], knows: Callable[[str], bool]) -> Span | None:
    """A line has at most one, so a mark that comes twice is something else."""
    outside = list(text)
    for begin, end, kind in spans:
        if kind != "identifier":
            outside[begin:end] = " " * (end - begin)
    masked = "".join(outside)
    if found := _MARK_IN_BRACKETS.search(masked):
        return Span(found.start(), found.end(), "") if masked[: found.start()].strip() else None
    candidates = []
    for found in _MARKED_WORD.finditer(masked):
        start, mark, rest = found.groups()
        if start and knows(start) and knows(rest) and min(len(start), len(rest)) > 2:
            continue  # It is an identifier, such as file_name.
        is_word = knows(start + rest) or (start + rest).istitle() or (not start and rest.isupper())
        is_initials = bool(start) and (start + rest[0]).isupper()  # as in AT&T
        if is_word and not is_initials:
            candidates.append((Span(found.start(2), found.end(2), ""), mark))
    if len(candidates) != 1 or (candidates[0][1] == "_" and masked.count("_") > 1):
        return None
    return candidates[0][0]


def _merged(text: str, spans: Sequence[Span]) -> list[Span]:
    """Spans such as "%d/%d" or "%H:%M" stay together."""
    merged: list[Span] = []
    for span in spans:
        last = merged[-1] if merged else None
        is_free = last and last.kind not in BARRIERS and span.kind not in BARRIERS
        if last and is_free and _CONNECTOR.fullmatch(text, last.end, span.begin):
            merged[-1] = last._replace(end=span.end)
        else:
            merged.append(span)
    return merged
