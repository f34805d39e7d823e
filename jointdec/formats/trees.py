"""Trees as parsers write them: bracketed or Moses XML, on one line or on several."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from jointdec import _core
from jointdec.base.errors import Error, LimitError
from jointdec.formats.lines import MAX_LINE_BYTES, checked_text, split_words, without_marks
from jointdec.formats.treebank import LEAF, plain_spelling, without_treebank_marks
from jointdec.formats.xml_trees import bracketed

_STANFORD_FAILURE = "SENTENCE_SKIPPED_OR_UNPARSABLE"
_MAX_FAILED_PARSE_SIZE = 100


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
    """The tree that `text` spells, without traces. It is false for a failed parse."""
    if len(text) > MAX_LINE_BYTES:
        cause = f"the tree is longer than the limit of {MAX_LINE_BYTES:,} bytes"
        raise LimitError(cause, "split it")
    if text.strip(" \t") == _STANFORD_FAILURE:
        text = ""
    elif _is_xml(text):
        text = bracketed(text)
    return without_treebank_marks(_core.Tree(text), text)


def fault_without_sentence(text: str) -> Error | None:
    """The fault of a failed parse, such as `(())`, that came without its sentence."""
    if text.strip(" \t") and len(text) <= _MAX_FAILED_PARSE_SIZE:
        with suppress(Error):  # a malformed tree is reported when it is translated
            if not parse_tree(text):
                advice = "give the sentences as the input, and their trees beside them"
                return Error(f"the parse failed, so there are no words to translate; {advice}")
    return None


def is_tree(text: str) -> bool:
    """Whether the text parses as a tree with a preterminal."""
    try:
        return re.search(r"\([^ ()]+ [^ ()]+\)", str(parse_tree(text))) is not None
    except Error:
        return False


def tree_over(tree: _core.Tree, words: Sequence[str]) -> _core.Tree:
    """The tree with the sentence's `words` in place of its leaves, which may be respelled."""
    leaves = tree.words()
    if not tree or leaves == words:
        return tree
    advice = "give the tree of this sentence, over the same tokens"
    for at, (leaf, word) in enumerate(zip(leaves, words, strict=False), 1):
        if leaf != word and plain_spelling(leaf) != plain_spelling(word):
            raise Error(
                f"leaf {at} of the tree is {leaf!r}, but the sentence has {word!r}; {advice}"
            )
    if len(leaves) != len(words):
        raise Error(
            f"the tree has {len(leaves)} leaves, but the sentence has {len(words)} words; {advice}"
        )
    spellings = map(_core.escape_brackets, words)
    return _core.Tree(LEAF.sub(lambda _: next(spellings), str(tree)))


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
    """In the form with spans, a line may start with a word."""
    start = text.lstrip(" \t")
    return start.startswith("<tree") or (not start.startswith("(") and "<tree " in start)


def _goes_on(line: str) -> bool:
    return line.startswith((" ", "\t", ")", "</tree")) and bool(line.strip(" \t"))


def _depth_change(line: str, first_line: str) -> int:
    if _is_xml(first_line):
        return line.count("<tree") - line.count("</tree") - line.count("/>")
    return line.count("(") - line.count(")")


def _has_bare_bracket(line: str) -> bool:
    """Whether a line that seems open is whole, because one of its words is a parenthesis."""
    return " ()" in line and is_tree(line)


def _leaf(word: str) -> str:
    if split_words(word) != [word] or "\n" in word:
        raise Error(f"the leaf {word!r} is not one word")
    return _core.escape_brackets(checked_text(word))


def _label(text: str) -> str:
    return _core.escape_brackets(checked_text("_".join(split_words(text))))
