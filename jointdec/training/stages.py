"""The stages of training that follow the preparation of the text. Each gives its result's path."""

import os
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

from jointdec import _core, _training
from jointdec.base.errors import Error
from jointdec.base.files import write_text
from jointdec.formats.arpa import is_binary_lm
from jointdec.formats.lines import read_lines, split_words
from jointdec.store.context_networks import MAX_INPUTS, write_context_network
from jointdec.store.packing import (
    PACKED_CLASS_LM,
    PACKED_LM,
    context_network_name,
    pack_lm,
    packed_reordering_name,
    packed_table_name,
)
from jointdec.store.resources import ARPA_COPIES, LM_TEXTS
from jointdec.text import TextPipeline
from jointdec.text.marks import JOINER, NO_CAPITAL
from jointdec.training.alignment import TOO_LONG_TO_SPELL, Linking, align
from jointdec.training.class_model import estimate_class_model
from jointdec.training.kinds import BINARIZE
from jointdec.training.language_model import estimate_lm
from jointdec.training.recipes import Recipe
from jointdec.training.selection import find_unlike
from jointdec.training.workspace import Advance, Workspace, digest_of, load_lines, save_lines

_LEAST_BYTES_PER_THREAD = 16 << 20


@dataclass(frozen=True)
class Corpus:
    """Files with a line for each pair. A pair counts once for each file of links."""

    source: Path
    target: Path
    links: Sequence[Path] = ()
    source_trees: Path | None = None
    target_trees: Path | None = None

    def digests(self) -> list[str | None]:
        files = self.source, self.target, *self.links, self.source_trees, self.target_trees
        return [digest_of(file) if file else None for file in files]

    def load(self) -> _training.Corpus:
        pairs = _training.Corpus(_core.Binarize.__members__[BINARIZE])
        for links in self.links:
            files = self.source, self.target, links, self.source_trees, self.target_trees
            columns = [load_lines(file) if file else repeat("") for file in files]
            for lines in zip(*columns, strict=False):
                if lines[0]:
                    pairs.add(*lines)
        return pairs


def lm_text_stage(
    workspace: Workspace, text: TextPipeline, lm_text: Path, without: Collection[str]
) -> Path:
    """`lm_text`, which is in units, less some lines of raw text."""

    def make(folder: Path, _: Advance) -> str:
        dropped = {" ".join(text.target.tokenize(line)) for line in without}
        save_lines(
            folder / "lm_text", (each for each in load_lines(lm_text) if each not in dropped)
        )
        return f"without {len(dropped):,} lines that repeat a reference"

    depends_on = digest_of(lm_text), sorted(without)
    return workspace.stage("language model's text", depends_on, make) / "lm_text"


def estimate_lm_stage(workspace: Workspace, text: Path, order: int) -> Path:
    def make(folder: Path, _: Advance) -> str:
        arpa = workspace.scratch / "lm.arpa"
        counts = estimate_lm(map(split_words, load_lines(text)), order, arpa)
        _store_estimated_lm(arpa, load_lines(text), folder / PACKED_LM)
        return f"order {order}, {sum(counts):,} n-grams"

    return workspace.stage("language model", (digest_of(text), order), make)


def given_lm_stage(workspace: Workspace, lm: Path) -> Path:
    def make(folder: Path, _: Advance) -> str:
        pack_lm(lm, folder / PACKED_LM)
        if not is_binary_lm(lm):
            write_text(folder / ARPA_COPIES[PACKED_LM], read_lines(lm))
        return f"from {lm}"

    return workspace.stage("language model", digest_of(lm), make)


def class_lm_stage(
    workspace: Workspace, text: Path, class_count: int | None, *, is_lm_given: bool
) -> list[Path]:
    """Gives no files if the text gets no classes.

    The words are spelled as the language model of words has them, and a given one has no joiners.
    """
    marks = str.maketrans("", "", JOINER + NO_CAPITAL if is_lm_given else "")

    def sentences() -> Iterator[list[str]]:
        return (split_words(line.translate(marks)) for line in load_lines(text))

    def make(folder: Path, _: Advance) -> str:
        arpa, (classes, ngrams) = workspace.scratch / "classes.arpa", PACKED_CLASS_LM
        lines, of_classes = estimate_class_model(sentences, class_count, arpa)
        if not lines:
            return "none for so few words"
        write_text(folder / classes, lines)
        _store_estimated_lm(arpa, of_classes, folder / ngrams)
        return f"{len({line.split()[0] for line in lines})} for {len(lines):,} words"

    if class_count == 0:
        return []
    folder = workspace.stage("word classes", (digest_of(text), class_count, is_lm_given), make)
    return list(folder.glob("classes.*"))


def selection_stage(
    workspace: Workspace, text: TextPipeline, prepared: Path, wanted: Sequence[str]
) -> Path | None:
    """A folder with `source` and `lm_text`, less the pairs that are unlike the `wanted` text.

    None if there is no such part.
    """

    def make(folder: Path, _: Advance) -> str:
        targets = list(load_lines(prepared / "target"))
        unlike = find_unlike([text.detokenize(split_words(line)) for line in targets], wanted)
        if not unlike:
            return "none"
        sources = enumerate(load_lines(prepared / "source"))
        save_lines(folder / "source", ("" if at in unlike else line for at, line in sources))
        kept = {line for at, line in enumerate(targets) if at not in unlike}
        dropped = {targets[at] for at in unlike} - kept
        lm_text = load_lines(prepared / "lm_text")
        save_lines(folder / "lm_text", (line for line in lm_text if line not in dropped))
        return f"{len(unlike):,} pairs"

    folder = workspace.stage("text unlike the development set", (prepared.name, wanted), make)
    return folder if (folder / "source").exists() else None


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
    workspace: Workspace,
    text: TextPipeline,
    corpus: Corpus,
    linking: Linking,
    seed: int,
    threads: int,
) -> Path:
    sides = corpus.source, corpus.target

    def make(folder: Path, advance: Advance) -> str:
        links = folder / "links"
        align(*sides, links, text, linking, seed=seed, threads=threads, advance=advance)
        count = sum(line.count("-") for line in load_lines(links))
        if count == 0 and linking.aligner == "monotone":
            raise Error(f"no pair could be aligned: {TOO_LONG_TO_SPELL}")
        return f"{count:,} links"

    name = f"alignment of {linking}"
    return workspace.stage(name, (*map(digest_of, sides), seed), make, "alignment") / "links"


def rules_stage(
    workspace: Workspace,
    recipe: Recipe,
    corpus: Corpus,
    threads: int,
    memory: int,
    *,
    has_pieces: bool,
) -> Path:
    name, limits = packed_table_name(recipe.name), _training.IndexLimits()
    if len(recipe.linkings) > 1:
        # Only a small corpus pools alignments. It has room to spare, and each pair is read often.
        limits.listed_pairs, limits.rare_count = 32, 16
    elif has_pieces:
        # Far more source sides of subwords are frequent, and the search on them is slow enough to
        # hide more extraction.
        limits.listed_pairs, limits.rare_count = 128, 80

    def make(folder: Path, advance: Advance) -> str:
        sort_bytes = memory // 3  # the rest is for the corpus, its counts and Python
        count = _training.train_index(
            corpus.load(),
            recipe.extractor(),
            limits,
            os.fsencode(folder / name),
            os.fsencode(workspace.scratch),
            min(threads, sort_bytes // _LEAST_BYTES_PER_THREAD),
            sort_bytes,
            advance,
        )
        if count == 0:
            has_trees = corpus.source_trees or corpus.target_trees
            lack = "word links and a tree" if has_trees else "word links that allow one"
            raise Error(
                f"found no {recipe.name} rule: no sentence pair has {lack}; check the links"
            )
        return f"{count:,}"

    depends_on = corpus.digests(), recipe, has_pieces
    return workspace.stage(f"{recipe.name} rules", depends_on, make, "rules") / name


def reordering_stage(workspace: Workspace, recipe: Recipe, corpus: Corpus) -> Path:
    name = packed_reordering_name(recipe.name)

    def make(folder: Path, _: Advance) -> str:
        path = os.fsencode(folder / name)
        return f"from {_training.train_reordering(corpus.load(), recipe.max_span, path):,} joins"

    return workspace.stage(f"{recipe.name} reordering", (corpus.digests(), recipe), make) / name


def context_stage(workspace: Workspace, recipe: Recipe, corpus: Corpus, seed: int) -> Path:
    name = context_network_name(recipe.name)

    def make(folder: Path, advance: Advance) -> str:
        units = {unit for line in load_lines(corpus.source) for unit in split_words(line)}
        word_ends = sorted(u for u in units if len(u) > 1 or unicodedata.category(u)[0] not in "LM")
        network = _training.train_context_network(
            corpus.load(), recipe.context_window, word_ends, MAX_INPUTS, seed, advance
        )
        write_context_network(folder / name, network)
        return f"{len(network) / 1e6:.1f} MB"

    depends_on = corpus.digests(), recipe, seed
    return workspace.stage(f"{recipe.name} context network", depends_on, make, "context") / name


def _store_estimated_lm(arpa: Path, text: Iterable[str], binary: Path) -> None:
    pack_lm(arpa, binary, compact=True)
    arpa.unlink()
    write_text(binary.with_name(LM_TEXTS[binary.name]), filter(None, text), gzip_level=6)
