"""HTML as passages to translate. Its markup is kept byte for byte, and its text stays text."""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape, unescape

from jointdec.server.html_tokens import SPACES, Kind, Token, tokenize, whole
from jointdec.server.passages import Parts, Passage, Translate, join_ranks, split_text
from jointdec.text.markup import BLOCKS
from jointdec.text.spans import find_spans

# No sentence runs across these elements.
_BLOCKS = BLOCKS | {"base", "col", "colgroup", "details", "dialog", "fieldset", "iframe", "legend"}
_BLOCKS |= {"link", "menu", "meta", "noscript", "optgroup", "script", "select", "style", "summary"}

_REFERENCE = r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
_TO_ESCAPE = re.compile(rf"(?!{_REFERENCE})&|[<>]")
_WHITE_SPACE = re.compile(f"[{SPACES}]+")
_TAG = re.compile(r"(<code>[^<>]*</code>|<[^<>]*>)")
_QUOTED_TAG = re.compile(r"&lt;(?:(?!&[lg]t;)[^<>]){1,200}+&gt;")
# As in R&D. It is a part of the word, unless the rest of that would then look like a reference.
_INNER_AMPERSAND = re.compile(r"(?<=\w)&amp;(?=\w++(?!;))")
_LONGEST_TAG = 200


@dataclass(frozen=True, eq=False)
class HtmlPassage(Passage):
    """Text with the inline elements in it. The system moves their tags along with the words."""

    tokens: Sequence[Token]
    tags: Sequence[tuple[str, Token]]  # each as `line` shows it

    def translations(self, translate: Translate) -> list[str]:
        restored = list(map(self._restore, translate(self.line)))
        if restored[0] is not None:
            return [html for html in restored if html is not None]
        # The best translation has lost or added a tag, so all the tags stay where they are.
        parts = [part for token in self.tokens for part in _passages([token])]
        return join_ranks([[p] if isinstance(p, str) else p.translations(translate) for p in parts])

    def _restore(self, translation: str) -> str | None:
        """The HTML, or None unless it has each tag once, and they nest. All else is escaped."""
        unused = defaultdict[str, deque[Token]](deque)
        for shown, token in self.tags:
            unused[shown].append(token)
        written, opened = [], []
        for piece in _TAG.split(translation):
            if piece not in unused:
                written.append(_escaped(piece))
                continue
            if not unused[piece]:
                return None
            token = unused[piece].popleft()
            written.append(token.raw)
            if token.kind is Kind.START:
                opened.append(token.name)
            elif token.kind is Kind.END and not (opened and opened.pop() == token.name):
                return None
        return None if any(unused.values()) else "".join(written)


def split_html(html: str, *, moves_tags: bool) -> Parts:
    """Without `moves_tags`, the text between any two tags is a passage of its own."""
    tokens = list(_with_quoted_tags(_with_footnotes(_with_breaks_of_pre(tokenize(html)))))
    fixed = _fixed(tokens) if moves_tags else range(len(tokens))
    parts: list[Passage | str] = []
    begin = 0
    for at in fixed:
        parts += [*_passages(tokens[begin:at]), *_passages([tokens[at]])]
        begin = at + 1
    return [*parts, *_passages(tokens[begin:])]


def _with_breaks_of_pre(tokens: Iterable[Token]) -> Iterator[Token]:
    """In `pre`, a line break is as good as a `br`."""
    depth = 0
    for token in tokens:
        if token.name == "pre" and token.kind is not Kind.WHOLE:
            depth = max(0, depth + (1 if token.kind is Kind.START else -1))
        if depth and token.kind is Kind.TEXT and "\n" in token.raw:
            for part in filter(None, split_text(token.raw)):
                if isinstance(part, Passage):
                    yield Token(Kind.TEXT, part.line)
                else:
                    yield Token(Kind.WHOLE, part, "br")
        else:
            yield token


def _with_footnotes(tokens: Iterable[Token]) -> list[Token]:
    """A superscript without letters is one token, so that it is no part of the word before it."""
    merged, begin = list[Token](), None
    for token in tokens:
        merged.append(token)
        if token.name == "sup" and token.kind is Kind.START:
            begin = len(merged) - 1
        elif token.kind is Kind.TEXT and any(map(str.isalpha, unescape(token.raw))):
            begin = None
        elif token.name == "sup" and token.kind is Kind.END and begin is not None:
            merged[begin:], begin = [whole(merged[begin:])], None
    return merged


def _with_quoted_tags(tokens: Iterable[Token]) -> Iterator[Token]:
    """Text that spells a tag, such as `&lt;b&gt;`, is kept whole, as it would be in plain text."""
    for token in tokens:
        done = 0
        for found in _QUOTED_TAG.finditer(token.raw) if token.kind is Kind.TEXT else ():
            if _is_protected(unescape(found[0])):
                yield Token(Kind.TEXT, token.raw[done : found.start()])
                yield Token(Kind.WHOLE, found[0], "x")
                done = found.end()
        yield token._replace(raw=token.raw[done:])


def _fixed(tokens: Sequence[Token]) -> list[int]:
    """The positions of the tags that stay: blocks, and tags with no partner in their block."""
    fixed, opened = [], list[int]()
    for at, token in enumerate(tokens):
        is_stray = token.kind is Kind.END and not (opened and tokens[opened[-1]].name == token.name)
        is_unclosed = token.kind is not Kind.TEXT and token.raw[0] == "<" and token.raw[-1] != ">"
        if token.name in _BLOCKS or is_stray or is_unclosed:
            fixed += [*opened, at]
            opened.clear()
        elif token.kind is Kind.START:
            opened.append(at)
        elif token.kind is Kind.END:
            opened.pop()
    return fixed + opened


def _passages(tokens: Sequence[Token]) -> Parts:
    """A stretch whose tags all nest, as one passage and whatever only surrounds it."""
    if not any(map(_has_words, tokens)):
        return [token.raw for token in tokens]
    begin, end = _core_of(tokens)
    inner, shown, tags = tokens[begin:end], [], list[tuple[str, Token]]()
    for token in inner:
        if token.kind is Kind.TEXT:
            shown.append(_readable(token.raw))
        else:
            shown.append(_shown(token, len(tags)))
            tags.append((shown[-1], token))
    raw = "".join(token.raw for token in inner)
    return [
        *(token.raw for token in tokens[:begin]),
        raw[: len(raw) - len(raw.lstrip(SPACES))],
        HtmlPassage("".join(shown).strip(" "), inner, tags),
        raw[len(raw.rstrip(SPACES)) :],
        *(token.raw for token in tokens[end:]),
    ]


def _has_words(token: Token) -> bool:
    return token.kind is Kind.TEXT and any(map(str.isalnum, unescape(_readable(token.raw))))


def _core_of(tokens: Sequence[Token]) -> tuple[int, int]:
    """The range that is left without the outer spaces and pictures, and the tags around it all."""
    partners, opened = {}, []
    for at, token in enumerate(tokens):
        if token.kind is Kind.START:
            opened.append(at)
        elif token.kind is Kind.END:
            partners[opened.pop()] = at

    def is_padding(at: int) -> bool:
        kind, raw, name = tokens[at]
        return not raw.strip(SPACES) or (kind is Kind.WHOLE and name in ("", "img", "svg", "input"))

    begin, end = 0, len(tokens)
    while True:
        if is_padding(begin):
            begin += 1
        elif is_padding(end - 1):
            end -= 1
        elif partners.get(begin) == end - 1:
            begin, end = begin + 1, end - 1
        else:
            return begin, end


def _readable(raw: str) -> str:
    """References to letters and punctuation become characters. The system protects the others."""

    def resolve(reference: re.Match[str]) -> str:
        text = unescape(reference[0])
        is_language = text[:1] != "&" and all(unicodedata.category(c)[0] in "LMNP" for c in text)
        return text if text and is_language else reference[0]

    text = _WHITE_SPACE.sub(" ", re.sub(_REFERENCE, resolve, raw))
    return _INNER_AMPERSAND.sub("&", _escaped(text))


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda found: escape(found[0]), text)


def _is_protected(markup: str) -> bool:
    return [span[:2] for span in find_spans(markup)] == [(0, len(markup))]


def _shown(token: Token, number: int) -> str:
    """The markup itself if the system will protect it, since a learnt sentence has it that way."""
    raw = token.raw
    is_simple = len(raw) <= _LONGEST_TAG and raw.isascii() and raw.isprintable()
    if is_simple and _TAG.fullmatch(raw) and _is_protected(raw):
        return raw
    name = token.name if re.fullmatch(r"[a-z][a-z0-9:.-]{0,40}", token.name) else "x"
    if token.kind is Kind.END:
        return f"</{name}>"
    return f'<{name} n="{number}">' if token.kind is Kind.START else f'<x n="{number}"/>'
