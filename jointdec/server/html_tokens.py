"""Cutting HTML into text and markup, so that the tokens spell the input again.

Parsing libraries rewrite the markup that they read, and the standard library's parser takes
quadratic time on unclosed tags. Here an unclosed tag or comment runs to the end, as in a browser.
"""

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

SPACES = " \t\r\n\f"  # A no-break space is no white space in HTML.

_VALUE = rf"""=[{SPACES}]*+("[^"]*+"?|'[^']*+'?|[^{SPACES}>]*+)"""
_MARKUP = re.compile(
    r"<!--(?:-?>|.*?(?:--!?>|\Z))"
    rf"|<(?P<slash>/?)(?P<name>[A-Za-z][^{SPACES}/>]*+)(?P<attributes>(?:{_VALUE}|[^>])*+)>?"
    r"|<[!?/][^>]*+>?",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"([^{SPACES}/=]++)[{SPACES}]*+(?:{_VALUE})?")

_VOID = set(
    "area base br col embed hr img input link meta param source track wbr".split()  # noqa: SIM905
)
# In these, nothing but their own end tag is markup.
_RAW = {"script", "style", "textarea", "xmp", "iframe", "noembed", "noframes"}
_NO_LANGUAGE = {"code", "kbd", "samp", "var", "svg", "math"}
# These need no end tag. Each is ended by the start tags that are listed with it.
_ENDED_BY = {
    "p": {"p", "div", "ul", "ol", "dl", "table", "pre", *(f"h{level}" for level in range(1, 7))},
    "li": {"li"},
    "option": {"option"},
    "tr": {"tr"},
    **{name: {"dd", "dt"} for name in ("dd", "dt")},
    **{name: {"td", "th", "tr"} for name in ("td", "th")},
}


class Kind(Enum):
    TEXT = auto()
    START = auto()
    END = auto()
    WHOLE = auto()  # a comment, an empty element, or an element that must not be translated


class Token(NamedTuple):
    kind: Kind
    raw: str
    name: str = ""  # of the element, in lower case


def tokenize(html: str) -> Iterator[Token]:
    """An element that must not be translated is one token, with all that it holds."""
    opened, depths = list[str](), Counter[str]()
    held, held_depth = list[Token](), 0  # of such an element, until it ends
    for token, is_kept in _scan(html):
        depth = len(opened)
        if token.kind is Kind.END and depths[token.name]:
            depth -= 1
            while opened[depth] != token.name:
                depth -= 1
        elif token.kind is Kind.START:
            while depth and token.name in _ENDED_BY.get(opened[depth - 1], ()):
                depth -= 1
        depths.subtract(opened[depth:])
        del opened[depth:]
        if held and depth <= held_depth:
            is_its_end_tag = token.kind is Kind.END and depth == held_depth
            yield whole(held + [token] * is_its_end_tag)
            held = []
            if is_its_end_tag:
                continue
        if held:
            held.append(token)
        elif is_kept:
            held, held_depth = [token], depth
        else:
            yield token
        if token.kind is Kind.START:
            opened.append(token.name)
            depths[token.name] += 1
    if held:
        yield whole(held)


def whole(tokens: list[Token]) -> Token:
    return Token(Kind.WHOLE, "".join(token.raw for token in tokens), tokens[0].name)


def _scan(html: str) -> Iterator[tuple[Token, bool]]:
    """Each token, and whether it starts an element that must not be translated."""
    done = 0
    while found := _MARKUP.search(html, done):
        if found.start() > done:
            yield Token(Kind.TEXT, html[done : found.start()]), False
        name, done = (found["name"] or "").lower(), found.end()
        if found["slash"]:
            yield Token(Kind.END, found[0], name), False
        elif name in _RAW:
            closing = re.compile(rf"</{name}(?=[{SPACES}/>])[^>]*+>?|\Z", re.IGNORECASE | re.ASCII)
            done = next(closing.finditer(html, done)).end()
            yield Token(Kind.WHOLE, html[found.start() : done], name), False
        elif not name or name in _VOID or found[0].endswith("/>"):
            yield Token(Kind.WHOLE, found[0], name), False
        else:
            is_kept = name in _NO_LANGUAGE or _forbids_translation(found["attributes"])
            yield Token(Kind.START, found[0], name), is_kept
    if done < len(html):
        yield Token(Kind.TEXT, html[done:]), False


def _forbids_translation(attributes: str) -> bool:
    values = {name: value.strip("\"'") for name, value in _ATTRIBUTE.findall(attributes.lower())}
    return values.get("translate") == "no" or "notranslate" in values.get("class", "").split()
