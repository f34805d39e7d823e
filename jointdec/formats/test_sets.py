"""Reading sources and translations, as plain text or marked up."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.languages import language_code, same_language
from jointdec.formats.lines import read_lines, split_words, without_marks
from jointdec.formats.pairing import describe
from jointdec.formats.sgml import Passage, Role, Segment, opens_test_set, read_passages

Text = StrPath | Sequence[str]  # a file, or the sentences themselves


class _Sentences(os.PathLike[str]):
    """Sentences in memory that stand in for a file. Their path is a name for messages."""

    def __init__(self, name: str, sentences: Iterable[str]) -> None:
        self.name, self.sentences = name, list(sentences)
        if not all(isinstance(sentence, str) for sentence in self.sentences):
            raise Error(f"{name} must be a path or a list of strings")

    def __fspath__(self) -> str:
        return self.name


def as_texts(given: StrPath | Sequence[Text], noun: str) -> list[StrPath]:
    """One path, or several paths and lists of sentences, in the form that the readers take."""
    items = [given] if isinstance(given, str | os.PathLike) else list(given)
    if not items:
        raise Error(f"no {noun} was given")
    for item in items:
        if isinstance(item, str) and " " in item and not os.path.lexists(item):
            raise Error(
                f"there is no file {name_of(item)}; check the path, or in Python, give the"
                f" sentences of each {noun} as a list within the list"
            )
    return [
        item if isinstance(item, str | os.PathLike) else _Sentences(f"{noun} {n}", item)
        for n, item in enumerate(items, 1)
    ]


def numbered_segments(texts: Iterable[str]) -> list[Segment]:
    """Plain lines as segments, which pair up by position alone."""
    return [Segment(" ".join(split_words(text)), str(n), n) for n, text in enumerate(texts, 1)]


def read_test_set(lines: Iterable[str], path: StrPath) -> list[Segment]:
    """The source segments of an SGML or XML test set. `path` is for messages."""
    return _only_version(with_role(read_passages(lines, path), "source", path), path)


def read_system_translations(lines: Iterable[str], path: StrPath) -> list[Segment]:
    """The segments of an SGML or XML file that holds one system's translations."""
    return _only_version(with_role(read_passages(lines, path), "translation", path), path)


def refuse_test_set(first_line: str, path: StrPath) -> None:
    """For a reader of plain lines, which would take the tags for words."""
    if opens_test_set(first_line):
        advice = "give plain text here, with one sentence on each line"
        raise Error(f"{name_of(path)} is an SGML or XML test set; {advice}")


def read_source(path: StrPath) -> list[Segment]:
    """The source segments of a file, which is a test set or has one on each line."""
    return _only_version(with_role(read_all_passages(path), "source", path), path)


def read_translations(path: StrPath, language: str | None = None) -> dict[str, list[Segment]]:
    """Each system's translations in a file, by its name there. Plain text has the name "".

    `language` chooses among the target languages, if the file has several.
    """
    passages = with_role(read_all_passages(path), "translation", path)
    chosen = choose_language(passages, language, f"the translations in {name_of(path)}")
    by_system: defaultdict[str, list[Passage]] = defaultdict(list)
    for passage in in_language(passages, chosen):
        by_system[passage.author].append(passage)
    return {system: _only_version(passages, path) for system, passages in by_system.items()}


def read_all_passages(path: StrPath) -> list[Passage]:
    """All that a file holds. Plain text is one passage, which can take any role."""
    if isinstance(path, _Sentences):
        return [Passage(None, "", numbered_segments(map(without_marks, path.sentences)))]
    lines = list(read_lines(path))
    if opens_test_set(next((line for line in lines if line.strip()), "")):
        return read_passages(lines, path)
    return [Passage(None, "", numbered_segments(lines))]


def with_role(passages: list[Passage], role: Role, path: StrPath) -> list[Passage]:
    """The passages of the file `path` that can serve in `role`."""
    if wanted := [passage for passage in passages if passage.role in (role, None)]:
        return wanted
    # A set made for the other direction has its roles swapped, so this may be meant.
    others = {passage.role for passage in passages}
    if len(others) > 1:
        raise Error(f"{name_of(path)} holds no {role}")
    message = f"{name_of(path)} holds no {role}, so its {others.pop()} is taken for one"
    warnings.warn(message, JointdecWarning, stacklevel=2)
    return passages


def choose_language(passages: Sequence[Passage], wanted: str | None, what: str) -> str | None:
    """The target language to use, as the markup spells it. `what` names the passages."""
    offered = list(dict.fromkeys(filter(None, (each.target_language for each in passages))))
    if all(same_language(name, offered[0]) for name in offered):
        return offered[0] if offered else None
    close = [name for name in offered if wanted and language_code(name) == language_code(wanted)]
    exact = [name for name in close if wanted and same_language(name, wanted)]
    if exact or len(close) == 1:
        return (exact or close)[0]
    advice = (
        f"and none is in {wanted}" if wanted and not close else "so name one with --target-lang"
    )
    raise Error(f"{what} are in several languages ({', '.join(offered)}), {advice}")


def in_language(passages: Sequence[Passage], language: str | None) -> list[Passage]:
    """Those that are in `language`, which `choose_language` gave, or that name none."""
    return [
        each
        for each in passages
        if not (language and each.target_language) or same_language(each.target_language, language)
    ]


def _only_version(passages: list[Passage], path: StrPath) -> list[Segment]:
    by_key: dict[tuple[str, str], Segment] = {}
    for segment in chain.from_iterable(passage.segments for passage in passages):
        first = by_key.setdefault(segment.key, segment)
        if first is not segment:
            cause = f"{describe(segment)} was already given on line {first.line}"
            raise Error(f"{place(path, segment.line)}: {cause}")
    return list(by_key.values())
