"""What the Penn Treebank, and parsers that were trained on it, do to a sentence's words."""

import re
from collections.abc import Sequence

from jointdec import _core

LEAF = re.compile(r"(?<= )[^ ()]+")  # in the form that str() gives a tree
_TRACE_LABEL = "(-NONE-"
_CODES = {"-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "\\/": "/", "\\*": "*"}
_CODE = re.compile(r"-[LR][SC]B-|(?<!\\)\\[/*]")
_PLAIN_PUNCTUATION = str.maketrans(
    {
        **dict.fromkeys('"“”„«»', "''"),
        **dict.fromkeys("`‘’‚‹›", "'"),
        **dict.fromkeys("–—―", "--"),
        "…": "...",
    }
)


def without_treebank_marks(tree: _core.Tree, text: str) -> _core.Tree:
    """`tree`, which was read from `text`, without traces and with its leaves' codes resolved."""
    if "-NONE-" in text:
        tree = _core.Tree(_without_traces(str(tree)))
    if _CODE.search(text):
        tree = _core.Tree(LEAF.sub(lambda leaf: _decoded(leaf[0]), str(tree)))
    return tree


def plain_spelling(token: str) -> str:
    """The form that a word has in common with any parser's spelling of it."""
    from html import unescape

    text = _decoded(unescape(token)).replace("-LRB-", "(").replace("-RRB-", ")")
    return text.translate(_PLAIN_PUNCTUATION)


def as_in_tables(leaves: Sequence[str], tables: Sequence[_core.RuleSource]) -> list[str]:
    """The words of a tree that came without its sentence, as the system's tables spell them.

    Reading a tree turns `-LRB-` into `(` and XML's `&apos;` into `'`, but a system that was
    trained on tokenised text may know only the first form.
    """

    def spelled(leaf: str) -> str:
        if leaf.isalnum() or not (lacking := [t for t in tables if not t.has_word(leaf)]):
            return leaf
        coded = leaf
        for code, plain in _CODES.items():
            coded = coded.replace(plain, code)
        others = _core.escape_entities(leaf), _core.escape_brackets(leaf), coded
        return next((form for form in others for table in lacking if table.has_word(form)), leaf)

    return list(map(spelled, leaves))


def _decoded(leaf: str) -> str:
    return _CODE.sub(lambda code: _CODES[code[0]], leaf)


def _without_traces(tree: str) -> str:
    """A trace, such as `(-NONE- *T*-1)`, stands for no word. Nodes that hold only traces go too."""
    kept, starts = list[str](), list[int]()
    for token in re.findall(r"\([^ ()]*|\)|[^ ()]+", tree):
        if token.startswith("("):
            starts.append(len(kept))
        kept.append(token)
        if token == ")":
            start = starts.pop()
            if kept[start] == _TRACE_LABEL or len(kept) == start + 2:
                del kept[start:]
    return " ".join(kept)
