"""A corpus from translators' files, or from folders of them."""

import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from jointdec.base.errors import Error, JointdecWarning, file_error
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.bilingual.codes import Coded, has_text
from jointdec.formats.bilingual.directions import Sides, choose_languages, holdings, sides_of
from jointdec.formats.bilingual.kinds import CSV, PO, TMX, TSV, XLIFF, kind_of
from jointdec.formats.bilingual.language_tags import tag_of
from jointdec.formats.bilingual.po import read_po
from jointdec.formats.bilingual.records import UNTRANSLATED, Document, Entry, Pair
from jointdec.formats.bilingual.sheets import read_sheet
from jointdec.formats.bilingual.tmx import read_tmx
from jointdec.formats.bilingual.xliff import read_xliff
from jointdec.formats.encodings import encoded

_EXTENSIONS = ".tmx, .xlf, .xliff, .po, .tsv or .csv"


class CorpusFile(NamedTuple):
    path: StrPath
    given: StrPath  # the file itself, or the folder in which it was found


@dataclass
class Corpus:
    source_lang: str | None
    target_lang: str | None
    pairs: list[Pair] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # entries, by cause
    files: int = 0
    foreign_files: int = 0  # These have pairs, but not in our two languages.

    def describe(self) -> str:
        parts = [f"{_count(len(self.pairs), 'pair')} from {_count(self.files, 'file')}"]
        if self.source_lang and self.target_lang:
            parts[0] += f", {self.source_lang} to {self.target_lang}"
        if skipped := [f"{count:,} {cause}" for cause, count in sorted(self.skipped.items())]:
            parts.append(f"skipped entries: {', '.join(skipped)}")
        if self.foreign_files:
            parts.append(f"skipped {_count(self.foreign_files, 'file')} in other languages")
        return "; ".join(parts)


def find_files(paths: Iterable[StrPath], without: Iterable[CorpusFile] = ()) -> list[CorpusFile]:
    """Each file once. A folder gives all that it holds, but not those in `without`."""
    files: dict[str, CorpusFile] = {}
    others = {os.path.realpath(file.path) for file in without}
    for given in paths:
        if os.path.isdir(given):  # noqa: PTH112
            found = [path for path in _walk(given) if os.path.realpath(path) not in others]
            if not found:
                raise Error(f"{name_of(given)} has no file that ends in {_EXTENSIONS}")
        elif kind_of(given):
            found = [given]
        elif not os.path.lexists(given):
            raise Error(f"cannot read {name_of(given)}: No such file or directory")
        else:
            raise Error(
                f"{name_of(given)} must end in {_EXTENSIONS}; save a spreadsheet as CSV, and give"
                " files with a sentence on each line as --source and --target"
            )
        for path in found:
            files.setdefault(os.path.realpath(path), CorpusFile(path, given))
    return list(files.values())


def read_corpus(
    files: Sequence[CorpusFile], source_lang: str | None, target_lang: str | None
) -> Corpus:
    """The pairs in two languages. One that is not given is the one that the files name."""
    wanted = tag_of(source_lang), tag_of(target_lang)
    named = list(filter(None, wanted))
    read = [(file, each) for file in files for each in _documents(file.path, named)]
    documents = [document for _, document in read]
    source, target = choose_languages(documents, *wanted)
    corpus = Corpus(source_lang or source, target_lang or target)

    # A folder with catalogs for both `pt` and `pt_BR` gives only those that are closer.
    sides = [sides_of(document, source, target) for document in documents]
    closest = defaultdict[object, list[int]](list)
    for (file, document), own in zip(read, sides, strict=True):
        if own and own.distance is not None and document.entries:
            closest[file.given, kind_of(file.path)].append(own.distance)
    least = {group: min(distances) for group, distances in closest.items()}
    used, foreign = set[CorpusFile](), dict[CorpusFile, Document]()
    for (file, document), own in zip(read, sides, strict=True):
        if own and (own.distance or 0) <= least.get((file.given, kind_of(file.path)), 2):
            used.add(file)
            corpus.skipped += document.skipped
            pairs = [_pair(entry, own, file.path) for entry in document.entries]
            corpus.pairs += filter(None, pairs)
            corpus.skipped += Counter({UNTRANSLATED: pairs.count(None)})
        elif document.entries:
            foreign[file] = document
    foreign = {file: document for file, document in foreign.items() if file not in used}
    corpus.files, corpus.foreign_files = len(used), len(foreign)

    if not corpus.pairs:
        names = ", ".join(dict.fromkeys(name_of(file.given) for file in files))
        held = f"; the languages there are {holdings(foreign.values())}" if foreign else ""
        raise Error(f"found no pairs in {names}: {corpus.describe()}{held}")
    for file, document in foreign.items():
        if file.path is file.given:
            message = f"{name_of(file.path)} is not used, since it has {holdings([document])}"
            warnings.warn(message, JointdecWarning, stacklevel=2)
    return corpus


def _walk(folder: StrPath) -> Iterator[StrPath]:
    """Hidden files, an office program's lock files and templates hold no translations."""

    def refuse(error: OSError) -> None:
        raise file_error("read", error.filename, error)

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if kind_of(name) and not name.startswith((".", "~$")) and not name.endswith(".pot"):
                yield encoded(Path(parent, name), getattr(folder, "encoding", None))


def _documents(path: StrPath, wanted: Collection[str]) -> list[Document]:
    kind = kind_of(path)
    if kind in (CSV, TSV):
        return [read_sheet(path, wanted, has_tabs=kind == TSV)]
    if kind == XLIFF:
        return read_xliff(path)
    assert kind in (PO, TMX)
    return [read_po(path) if kind == PO else read_tmx(path)]


def _pair(entry: Entry, sides: Sides, path: StrPath) -> Pair | None:
    present = [at for at, content in entry.texts.items() if has_text(content)]
    ours = next((at for at in sides.sources if at in present), None)
    theirs = next((at for at in sides.targets if at in present and at != ours), None)
    if ours is None or theirs is None:
        return None
    source = Coded(entry.texts[ours])
    target = Coded(entry.texts[theirs], source)
    native = None
    if source.codes and (first := source.native()) and (second := target.native()):
        native = first, second
    where = place(path, entry.line)
    return Pair(source.text, target.text, where, entry.context, entry.number, entry.name, native)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
