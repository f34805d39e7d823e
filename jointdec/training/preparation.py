"""From the user's files to tokens, trees and links that fit one another.

Every file that is written has a line for each pair, or several for a pair of paragraphs. A skipped
pair is blank in all of them.
"""

import json
import re
import warnings
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import ExitStack
from itertools import chain, product, repeat
from pathlib import Path

from jointdec.base.errors import Error, JointdecWarning, placing
from jointdec.formats.lines import split_words
from jointdec.formats.trees import parse_tree
from jointdec.text import TextPipeline, TextSettings, learn_text_pipeline, load_text_pipeline
from jointdec.text.lengths import is_too_long, length_limit
from jointdec.text.sides import Side
from jointdec.training.inputs import CorpusFiles, InputFile
from jointdec.training.paragraphs import LEAST_SENTENCES, sentence_pairs, sentences_of
from jointdec.training.workspace import Advance, load_lines, open_for_lines

_LEAST_PARAGRAPH_BYTES = 250
_FILES = ("source", "target", "source_trees", "target_trees", "links")
_SETTINGS = "settings.json"
_COUNTS = "counts.json"


def prepare(
    files: CorpusFiles,
    settings: TextSettings,
    folder: Path,
    advance: Advance,
    *,
    leave_out: Container[int] = (),
) -> str:
    """Write `_FILES`, `lm_text`, the counts and the text pipeline.

    The pairs whose numbers, from 0, are in `leave_out` reach neither the rules nor the language
    model. The units are still learnt from them, and so are the same with and without them.
    """
    text = learn_text_pipeline(
        settings, files.source, chain(files.target, *files.lm_text), leave_out
    )
    text.save(folder)
    (folder / _SETTINGS).write_text(json.dumps(text.settings.to_table()))
    counts, misfits = Counter[str](), list[Error]()
    with ExitStack() as stack:
        streams = [stack.enter_context(open_for_lines(folder / name)) for name in _FILES]
        lm_text = stack.enter_context(open_for_lines(folder / "lm_text"))
        for target, lines in _pairs(files, text, counts, misfits, leave_out, advance):
            if target:
                lm_text.write(" ".join(target) + "\n")
            for stream, line in zip(streams, lines, strict=True):
                stream.write(f"{line}\n")
        for line in chain(*files.lm_text):
            lm_text.write(" ".join(text.target.tokenize(line)) + "\n")

    if 2 * counts["misfit"] > counts["trees"] - counts["failed"]:
        raise misfits[0]
    if misfits:
        _warn(f"skipped trees that do not fit: {counts['misfit']}; the first is {misfits[0]}")
    if counts["paragraphs"] > 0.25 * files.source.count:
        _warn(
            f"{counts['paragraphs']} lines of {files.source.name} and {files.target.name} are"
            " paragraphs that cannot be split, so little can be learnt from them; give one"
            " sentence on each line"
        )
    (folder / _COUNTS).write_text(json.dumps(counts))
    skipped = [
        f"{counts[outcome]} {cause}"
        for outcome, cause in (
            ("empty", "with an empty side"),
            ("long", f"over {length_limit(text.source)}"),
        )
        if counts[outcome]
    ]
    details = f"; skipped {' and '.join(skipped)}" if skipped else ""
    if not counts["kept"]:
        names = f"{files.source.name} and {files.target.name}"
        raise Error(f"{names} have no sentence pair to train on{details}")
    if counts["failed"]:
        details += f"; failed parses: {counts['failed']}, which tree models skip"
    if counts["misfit"]:
        details += f"; trees that do not fit: {counts['misfit']}, which tree models skip"
    if counts["split"]:
        details += f"; paragraphs split into sentences: {counts['split']}"
    if settings == TextSettings():
        _warn_if_unsegmented(files, folder)
    return f"{counts['kept']} sentence pair{'' if counts['kept'] == 1 else 's'}{details}"


def counts_in(folder: Path) -> Counter[str]:
    """How many pairs were "kept", "empty", "long" or "left_out", and how many lines were "split".

    Of the given "trees", it also counts the parses that "failed" and each "misfit".
    """
    return Counter(json.loads((folder / _COUNTS).read_text()))


def text_pipeline_in(folder: Path) -> TextPipeline:
    return load_text_pipeline(folder, json.loads((folder / _SETTINGS).read_text()))


def _pairs(
    files: CorpusFiles,
    text: TextPipeline,
    counts: Counter[str],
    misfits: list[Error],
    leave_out: Container[int],
    advance: Advance,
) -> Iterator[tuple[list[str], list[str]]]:
    """Each pair's target units, and its line for each of `_FILES`. `misfits` gets the first one."""

    def placed(file: InputFile | None) -> Iterator[tuple[str, str]]:
        return file.placed() if file else repeat(("", ""))

    def fit_tree(side: Side, units: list[str], where: str, given: str) -> str:
        if not where:
            return ""
        counts["trees"] += 1
        try:
            with placing(where):
                tree = side.tree_over(parse_tree(given), units)
        except Error as error:
            counts["misfit"] += 1
            misfits[:] = misfits or [error]
            return ""
        counts["failed"] += not tree
        return str(tree) if tree else ""

    beside = files.source_trees, files.target_trees, files.alignments
    rows = enumerate(zip(files.source, files.target, *map(placed, beside), strict=False))
    for number, (source_line, target_line, source_tree, target_tree, (where, links)) in rows:
        advance(1 / files.source.count)
        if number in leave_out:
            counts["left_out"] += 1
            yield [], [""] * len(_FILES)
            continue
        pair = source_line, target_line
        for raw_source, raw_target in [pair] if any(beside) else _sentences(pair, text, counts):
            # Trees and links count the tags among the words.
            source = text.source.tokenize(raw_source, keep_markup=any(beside))
            target = text.target.tokenize(raw_target, keep_markup=any(beside))
            is_long = is_too_long(source, text.source) or is_too_long(target, text.target)
            outcome = "empty" if not (source and target) else "long" if is_long else "kept"
            counts[outcome] += 1
            if outcome != "kept":
                yield target, [""] * len(_FILES)
                continue
            if links:
                with placing(where):
                    links = _fit_links(
                        links,
                        text.source.positions(raw_source, source),
                        text.target.positions(raw_target, target),
                    )
            trees = (
                fit_tree(text.source, source, *source_tree),
                fit_tree(text.target, target, *target_tree),
            )
            yield target, [" ".join(source), " ".join(target), *trees, links]


def _sentences(
    pair: tuple[str, str], text: TextPipeline, counts: Counter[str]
) -> list[tuple[str, str]]:
    if min(len(line.encode()) for line in pair) < _LEAST_PARAGRAPH_BYTES:
        return [pair]
    source, target = sentences_of(pair[0], text.source), sentences_of(pair[1], text.target)
    pairs = sentence_pairs(source, target)
    if max(len(source), len(target)) >= LEAST_SENTENCES:
        counts["split" if pairs else "paragraphs"] += 1
    return pairs or [pair]


def _fit_links(line: str, source: list[list[int]], target: list[list[int]]) -> str:
    links = []
    for field in split_words(line):
        link = re.fullmatch("([0-9]{1,9})-([0-9]{1,9})", field)
        if not link:
            raise Error(f"expected links such as 0-0 1-2, not {field[:40]!r}")
        i, j = int(link[1]), int(link[2])
        if i >= len(source) or j >= len(target):
            raise Error(
                f"the link {field} is out of range: the source has {len(source)} words and the"
                f" target {len(target)}; links are SOURCE-TARGET, counted from 0"
            )
        links += [f"{f}-{e}" for f, e in product(source[i], target[j])]
    return " ".join(links)


def _warn_if_unsegmented(files: CorpusFiles, folder: Path) -> None:
    for side, file in (("source", files.source), ("target", files.target)):
        if file.count > 1 and not any(" " in line for line in load_lines(folder / side)):
            _warn(
                f"each line of {file.name} is one word; for raw text give --{side}-lang,"
                " and for spellings --units char"
            )


def _warn(message: str) -> None:
    warnings.warn(message, JointdecWarning, stacklevel=2)
