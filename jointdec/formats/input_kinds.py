"""Whether a file holds sentences or trees, where its user has not said which."""

import re
from collections.abc import Iterable
from itertools import islice

from jointdec.formats.trees import is_tree, split_trees

_SEGMENTS_TO_JUDGE = 100

_NAME = r"[^ ()]++"
_FAILED_PARSE = re.compile(rf"\( *(?:{_NAME} *(?=\())?(?:\( *\) *)?\)|SENTENCE_SKIPPED\w+")
_NESTED_OPENING = re.compile(rf"(?:\( *+){{1,2}}({_NAME}) *+\( *+{_NAME}[ (]")
_TAGGED_WORD = re.compile(rf"\([A-Z][^ ()a-z]*+ {_NAME}\)")
_ONE_BRACKET = re.compile(rf"(?:\( *+){{1,2}}({_NAME}) ++({_NAME})(?: *+\)){{1,2}}")
_XML_OPENING = re.compile(r"<tree [^<>]*\b(?:label|span) *=")


def holds_trees(lines: Iterable[str | Exception], *, may_read_ahead: bool) -> bool:
    """Whether most of the first segments are trees. In a tie, the first segment decides.

    Without `may_read_ahead`, only that one is read, since a program may await its translation.
    """
    texts = (line if isinstance(line, str) else "" for line in lines)
    segments = (_spaced(text) for _, text in split_trees(texts) if isinstance(text, str))
    head = list(islice(filter(None, segments), _SEGMENTS_TO_JUDGE if may_read_ahead else 1))
    clear = [looks_like_tree(text) for text in head if not _may_be_tagged_word(text)]
    if 2 * sum(clear) != len(clear):
        return 2 * sum(clear) > len(clear)
    if word := head and _may_be_tagged_word(head[0]):
        return not clear and not word[2].isupper()  # subtitles have lines such as (DOG BARKS)
    return any(clear[:1])


def looks_like_tree(text: str) -> bool:
    """Whether a segment is a tree of several nodes, a malformed one, or a failed parse."""
    text = _spaced(text)
    if _FAILED_PARSE.fullmatch(text) or _XML_OPENING.match(text):
        return True
    if opening := _NESTED_OPENING.match(text):
        return _is_label(opening[1]) or is_tree(text)
    tagged_words = len(list(islice(_TAGGED_WORD.finditer(text), 2)))
    if text.startswith("(") and tagged_words and is_tree(text):
        return not _ONE_BRACKET.fullmatch(text)
    return tagged_words == 2 and text.endswith("))")  # a tree that has lost its beginning


def _spaced(text: str) -> str:
    return text.replace("\t", " ").strip(" ")


def _may_be_tagged_word(text: str) -> re.Match[str] | None:
    """`(NN house)` is a tree, but `(I know)` is a sentence, so only other lines can tell."""
    match = _ONE_BRACKET.fullmatch(text)
    return match if match and _is_label(match[1]) else None


def _is_label(name: str) -> bool:
    """Labels are in capitals, and hardly ever in another script than the Latin one."""
    return name.isascii() and not any(map(str.islower, name))
