"""The stages of training that follow the preparation of the text. Each gives its result's path."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

from jointdec import _core, _training
from jointdec.base.errors import Error
from jointdec.base.files import write_text
from jointdec.formats.arpa import is_binary_lm
from jointdec.formats.lines import read_lines, split_words
from jointdec.store.config import KINDS
from jointdec.store.packing import (
    ARPA_COPIES,
    PACKED_CLASS_LM,
    PACKED_LM,
    pack_lm,
    packed_reordering_name,
    packed_table_name,
)
from jointdec.text import TextPipeline
from jointdec.training.alignment import align
from jointdec.training.class_model import estimate_class_model
from jointdec.training.kinds import BINARIZE, TRAINED_KINDS
from jointdec.training.language_model import estimate_lm
from jointdec.training.workspace import Advance, Workspace, digest_of, load_lines, save_lines

_LEAST_BYTES_PER_THREAD = 16 << 20


@dataclass(frozen=True)
class AlignedCorpus:
    """Files with a line for each pair."""

    source: Path
    target: Path
    links: Path
    source_trees: Path
    target_trees: Path


def estimate_lm_stage(workspace: Workspace, text: Path, order: int) -> Path:
    def make(folder: Path, _: Advance) -> str:
        arpa = workspace.scratch / "lm.arpa"
        counts = estimate_lm(map(split_words, load_lines(text)), order, arpa)
        _store_lm(arpa, folder / PACKED_LM)
        arpa.unlink()
        return f"order {order}, {sum(counts):,} n-grams"

    return workspace.stage("language model", (digest_of(text), order), make)


def given_lm_stage(workspace: Workspace, lm: Path) -> Path:
    def make(folder: Path, _: Advance) -> str:
        _store_lm(lm, folder / PACKED_LM)
        return f"from {lm}"

    return workspace.stage("language model", digest_of(lm), make)


def class_lm_stage(workspace: Workspace, text: Path, class_count: int | None) -> list[Path]:
    """Gives no files if the text gets no classes."""

    def make(folder: Path, _: Advance) -> str:
        arpa, (classes, ngrams) = workspace.scratch / "classes.arpa", PACKED_CLASS_LM
        lines = estimate_class_model(lambda: map(split_words, load_lines(text)), class_count, arpa)
        if not lines:
            return "none for so few words"
        write_text(folder / classes, lines)
        _store_lm(arpa, folder / ngrams)
        arpa.unlink()
        return f"{len({line.split()[0] for line in lines})} for {len(lines):,} words"

    if class_count == 0:
        return []
    return [
        *workspace.stage("word classes", (digest_of(text), class_count), make).glob("classes.*")
    ]


def parse_stage(workspace: Workspace, text: TextPipeline, source: Path) -> Path:
    def trees(advance: Advance) -> Iterator[str]:
        total = sum(1 for _ in load_lines(source))
        parses = text.parse_batch(map(split_words, filter(None, load_lines(source))))
        for line in load_lines(source):
            yield next(parses) if line else ""
            advance(1 / total)

    def make(folder: Path, advance: Advance) -> str:
        save_lines(folder / "trees", trees(advance))
        return f"by {text.settings.parser}"

    return workspace.stage("trees", (digest_of(source), text.settings), make) / "trees"


def alignment_stage(
    workspace: Workspace, corpus: AlignedCorpus, aligner: str, seed: int, threads: int
) -> Path:
    sides = corpus.source, corpus.target

    def make(folder: Path, advance: Advance) -> str:
        links = folder / "links"
        align(*sides, links, aligner=aligner, seed=seed, threads=threads, advance=advance)
        return f"{sum(line.count('-') for line in load_lines(links)):,} links by {aligner}"

    return workspace.stage("alignment", (*map(digest_of, sides), aligner, seed), make) / "links"


def rules_stage(
    workspace: Workspace, kind: str, corpus: AlignedCorpus, max_span: int, threads: int, memory: int
) -> Path:
    files = [
        corpus.source,
        corpus.target,
        corpus.links,
        corpus.source_trees if KINDS[kind].reads_tree else None,
        corpus.target_trees if KINDS[kind].builds_tree else None,
    ]

    def make(folder: Path, advance: Advance) -> str:
        sort_bytes = memory // 2  # the rest is for the corpus, the lexicon and Python
        count = _training.train_table(
            _load_corpus(files),
            TRAINED_KINDS[kind].extractor(max_span),
            os.fsencode(folder / packed_table_name(kind)),
            os.fsencode(workspace.scratch),
            min(threads, sort_bytes // _LEAST_BYTES_PER_THREAD),
            sort_bytes,
            advance,
        )
        if count == 0:
            lack = "word links and a tree" if any(files[3:]) else "word links that allow one"
            raise Error(f"found no {kind} rule: no sentence pair has {lack}; check the links")
        return f"{count:,}"

    digests = [file and digest_of(file) for file in files]
    return workspace.stage(f"{kind} rules", (digests, max_span), make) / packed_table_name(kind)


def reordering_stage(workspace: Workspace, corpus: AlignedCorpus, max_span: int) -> Path:
    files, name = [corpus.source, corpus.target, corpus.links], packed_reordering_name("phrase")

    def make(folder: Path, _: Advance) -> str:
        pairs = _load_corpus([*files, None, None])
        joins = _training.train_reordering(pairs, max_span, os.fsencode(folder / name))
        return f"from {joins:,} joins"

    return workspace.stage("reordering", ([*map(digest_of, files)], max_span), make) / name


def _store_lm(source: Path, binary: Path) -> None:
    """With its text beside it, if it has one."""
    pack_lm(source, binary)
    if not is_binary_lm(source):
        write_text(binary.with_name(ARPA_COPIES[binary.name]), read_lines(source))


def _load_corpus(files: Sequence[Path | None]) -> _training.Corpus:
    pairs = _training.Corpus(_core.Binarize.__members__[BINARIZE])
    columns = [load_lines(file) if file else repeat("") for file in files]
    for lines in zip(*columns, strict=False):
        if lines[0]:
            pairs.add(*lines)
    return pairs
