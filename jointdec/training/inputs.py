"""The user's files, each read once, since it may be a pipe, and checked against the others."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, islice
from pathlib import Path

from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.bilingual.kinds import CATALOGS, TMX, kind_of
from jointdec.formats.bilingual.records import Pair, one_line
from jointdec.formats.blank_ends import length_of, paired_length
from jointdec.formats.input_kinds import holds_trees
from jointdec.formats.lines import check_stdin_once, read_lines_or_faults, split_words
from jointdec.formats.test_sets import refuse_test_set
from jointdec.formats.trees import split_trees
from jointdec.training.workspace import digest_of, load_lines, save_lines


@dataclass(frozen=True)
class InputFile:
    """A clean copy, with each segment on one line after its line number in the user's file."""

    name: str
    copy: Path
    count: int  # of the segments that are used, which leaves out spare blank lines at the end
    digest: str

    @property
    def size(self) -> int:
        """About the bytes of its text."""
        return self.copy.stat().st_size - self.count * len(f"{self.count} ")

    def __iter__(self) -> Iterator[str]:
        return (text for _, text in self.placed())

    def placed(self) -> Iterator[tuple[str, str]]:
        """Each segment after its place, for messages."""
        for line in islice(load_lines(self.copy), self.count):
            number, _, text = line.partition(" ")
            yield place(self.name, int(number)), text

    def __repr__(self) -> str:
        """The same for the same contents, so that a stage can depend on it."""
        return self.digest


@dataclass(frozen=True)
class CorpusFiles:
    source: InputFile
    target: InputFile
    source_trees: InputFile | None
    target_trees: InputFile | None
    alignments: InputFile | None
    lm_text: Sequence[InputFile]


def read_corpus_files(
    folder: Path,
    source: StrPath | None,
    target: StrPath | None,
    source_trees: StrPath | None,
    target_trees: StrPath | None,
    alignments: StrPath | None,
    lm_text: Sequence[StrPath],
    pairs: Sequence[Pair] = (),
) -> CorpusFiles:
    """`pairs` are from translators' files. They follow the lines of `source` and `target`."""
    check_stdin_once(source, target, source_trees, target_trees, alignments, *lm_text)
    given = {
        "source": source,
        "target": target,
        "source_trees": source_trees,
        "target_trees": target_trees,
        "alignments": alignments,
    }
    files = {
        name: _copy(path, folder / name, are_trees=name.endswith("_trees"))
        for name, path in given.items()
        if path is not None
    }
    count = _paired_count(files) if files else 0
    files = {name: replace(file, count=count) for name, file in files.items()}
    for side in ("source", "target") if pairs else ():
        texts = chain(files.get(side, ()), (one_line(getattr(pair, side)) for pair in pairs))
        files[side] = _save(f"the corpus's {side}", folder / f"all_{side}", enumerate(texts, 1))

    def more_text(index: int, path: StrPath) -> InputFile:
        file = _copy(path, folder / f"lm_text{index}")
        if not any(map(split_words, file)):
            raise Error(f"{file.name} has no text for the language model")
        return file

    return CorpusFiles(
        files["source"],
        files["target"],
        files.get("source_trees"),
        files.get("target_trees"),
        files.get("alignments"),
        [more_text(index, path) for index, path in enumerate(lm_text)],
    )


def _paired_count(files: dict[str, InputFile]) -> int:
    source = files["source"]
    if all(file.count == source.count for file in files.values()):
        return source.count
    lengths = {name: length_of(file) for name, file in files.items()}
    if (count := paired_length(list(lengths.values()))) is not None:
        return count
    first, second = next(
        pair
        for pair in combinations(files, 2)
        if paired_length([*map(lengths.__getitem__, pair)]) is None
    )
    sizes = [
        f"{files[name].name} has {files[name].count} {'trees' if 'trees' in name else 'lines'}"
        for name in (first, second)
    ]
    advice = "line n of each must belong to the same sentence"
    if second.endswith("_trees"):
        advice = "give a blank line for a sentence without one"
    raise Error(f"{', but '.join(sizes)}; {advice}")


def _copy(path: StrPath, copy: Path, *, are_trees: bool = False) -> InputFile:
    lines = map(_or_blank, read_lines_or_faults(path))
    numbered = split_trees(lines) if are_trees else enumerate(lines, 1)
    file = _save(name_of(path), copy, numbered)
    first = next(filter(split_words, file), "")
    refuse_test_set(first, path)
    if kind_of(path) in (*CATALOGS, TMX) and first.startswith(("<", "#", "msgid")):
        _warn(f"{file.name} is read as a sentence on each line; give it as --corpus")
    if not are_trees and holds_trees(file, may_read_ahead=True):
        advice = "give the sentences here, and their trees as --source-trees or --target-trees"
        _warn(f"{file.name} starts with a tree, whose brackets are read as words; {advice}")
    return file


def _save(name: str, copy: Path, numbered: Iterable[tuple[int, object]]) -> InputFile:
    count = save_lines(copy, (f"{number} {text}" for number, text in numbered))
    return InputFile(name, copy, count, digest_of(copy))


def _or_blank(line: str | Error) -> str:
    if isinstance(line, Error):
        _warn(f"{line}, so it counts as blank")
        return ""
    return line


def _warn(message: str) -> None:
    warnings.warn(message, JointdecWarning, stacklevel=2)
