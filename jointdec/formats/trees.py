"""Trees as parsers write them: bracketed or Moses XML, on one line or on several."""

import re
from collections.abc import Iterable, Iterator, Sequence

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.formats.lines import MAX_LINE_BYTES, checked_text, split_words, without_marks

_LEAF = r"(?<= )[^ ()]+"  # in the form that str() gives a tree


def split_trees(lines: Iterable[str | Error]) -> Iterator[tuple[int, str | Error]]:
    """Each tree's first line number and text. A blank line is a failed parse.

    A tree goes on while it is open and its next line is indented, so one that lacks a bracket
    costs no other. Where a blank line follows a tree of several lines, such lines only separate.
    """
    first, parts, depth, size = 0, list[str](), 0, 0
    blanks_separate = after_tree = after_long_tree = False
    for number, line in enumerate(lines, 1):
        if parts and not (isinstance(line, str) and _goes_on(line)):
            yield first, " ".join(parts)
            parts = []
        if isinstance(line, Error):
            yield number, line
        elif not parts and not line.strip(" \t"):
            blanks_separate |= after_long_tree
            if not (blanks_separate and after_tree):
                yield number, ""
            after_tree = after_long_tree = False
        else:
            if not parts:
                first, depth, size = number, 0, 0
            if size <= MAX_LINE_BYTES:  # past that, `parse_tree` refuses it anyway
                parts.append(line.lstrip(" \t") if parts else line)
                size += len(parts[-1]) + (len(parts) > 1)
            depth += _depth_change(line, parts[0])
            after_tree, after_long_tree = True, len(parts) > 1
            if depth <= 0 or (len(parts) == 1 and _has_bare_bracket(line)):
                yield first, " ".join(parts)
                parts = []
    if parts:
        yield first, " ".join(parts)


def parse_tree(text: str) -> _core.Tree:
    """The tree is false for a failed parse."""
    if len(text) > MAX_LINE_BYTES:
        raise Error(f"the tree is longer than the limit of {MAX_LINE_BYTES:,} bytes; split it")
    return _core.Tree(_from_xml(text) if _is_xml(text) else text)


def is_tree(text: str) -> bool:
    """Whether the text parses as a tree with a preterminal."""
    try:
        return re.search(r"\([^ ()]+ [^ ()]+\)", str(parse_tree(text))) is not None
    except Error:
        return False


def tree_over(tree: _core.Tree, words: Sequence[str]) -> _core.Tree:
    """The tree of a sentence. Leaves may spell its words with -LRB- or without entities."""
    leaves = tree.words()
    if not tree or leaves == words:
        return tree
    from html import unescape

    advice = "give the tree of this sentence, over the same tokens"
    for at, (leaf, word) in enumerate(zip(leaves, words, strict=False), 1):
        if unescape(_core.escape_brackets(leaf)) != unescape(_core.escape_brackets(word)):
            raise Error(
                f"leaf {at} of the tree is {leaf!r}, but the sentence has {word!r}; {advice}"
            )
    if len(leaves) != len(words):
        raise Error(
            f"the tree has {len(leaves)} leaves, but the sentence has {len(words)} words; {advice}"
        )
    spellings = map(_core.escape_brackets, words)
    return _core.Tree(re.sub(_LEAF, lambda _: next(spellings), str(tree)))


def tree_text(tree: object) -> str:
    """The bracketed form of a string or an `nltk.Tree`."""
    if isinstance(tree, str):
        return without_marks(checked_text(tree))
    if not hasattr(tree, "label"):
        raise Error(f"a tree must be a string or an nltk.Tree, not {type(tree).__name__}")
    parts, agenda = [], list[object]([tree])
    while agenda:
        node = agenda.pop()
        if node is None:
            parts.append(")")
        elif isinstance(node, list) and hasattr(node, "label"):
            parts.append(f"({_label(str(node.label()))}")
            agenda += [None, *reversed(node)]
        else:
            parts.append(_leaf(str(node)))
    return " ".join(parts)


def _is_xml(text: str) -> bool:
    return text.lstrip(" \t").startswith("<tree")


def _goes_on(line: str) -> bool:
    return line.startswith((" ", "\t", ")", "</tree")) and bool(line.strip(" \t"))


def _depth_change(line: str, first_line: str) -> int:
    opening, closing = ("<tree", "</tree") if _is_xml(first_line) else ("(", ")")
    return line.count(opening) - line.count(closing)


def _has_bare_bracket(line: str) -> bool:
    """Whether a line that seems open is whole, because one of its words is a parenthesis."""
    return " ()" in line and is_tree(line)


def _leaf(word: str) -> str:
    if split_words(word) != [word] or "\n" in word:
        raise Error(f"the leaf {word!r} is not one word")
    return _core.escape_brackets(checked_text(word))


def _label(text: str) -> str:
    return _core.escape_brackets(checked_text("_".join(split_words(text))))


def _from_xml(text: str) -> str:
    from xml.parsers import expat

    parts: list[str] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda _, keys: parts.append(f"({_label(keys.get('label', ''))} ")
    parser.EndElementHandler = lambda _: parts.append(")")
    parser.CharacterDataHandler = lambda words: parts.append(_core.escape_brackets(words))
    try:
        parser.Parse(text.strip(" \t"), True)
    except expat.ExpatError as error:
        cause = f"{expat.ErrorString(error.code)} at character {error.offset + 1}"
        raise Error(f"not a Moses XML tree: {cause}") from None
    return "".join(parts)
