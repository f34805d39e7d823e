"""Writing a system as text that other toolkits read. The result is a system too."""

import logging
import shutil
import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import cast

from jointdec import _core, _training
from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.files import check_new_folder, create, replacing, write_text
from jointdec.base.paths import StrPath
from jointdec.base.progress import progress_bar
from jointdec.decoding.options import Options
from jointdec.decoding.plan import make_plan
from jointdec.decoding.recalling import text_to_recall
from jointdec.decoding.run import Run
from jointdec.formats.arpa import check_lm, is_binary_lm, load_lm
from jointdec.formats.inputs import Inputs
from jointdec.formats.lines import read_lines, split_words
from jointdec.store.config import KINDS, ModelConfig, write_config
from jointdec.store.packing import (
    PACKED_CLASS_LM,
    copy_context,
    copy_features,
    copy_records,
    copy_texts,
)
from jointdec.store.resources import ARPA_COPIES, LM_TEXTS, Resources
from jointdec.store.tables import write_whole_table
from jointdec.training.language_model import estimate_lm

_SAMPLE_LINES = 1000

_log = logging.getLogger("jointdec")


def export(
    folder: Path, out: StrPath, *, models: str | None, inputs: Inputs | None, compress: bool
) -> None:
    """With `inputs`, only the rules that match them are written."""
    resources = Resources(folder)
    check_new_folder(out)
    config, suffix = resources.config, ".gz" if compress else ""
    has_trees = not inputs or inputs.has_trees
    options = Options(models=models or tuple(config.models) or None)
    plan = make_plan(resources, options, has_trees=has_trees, rules_for="export")
    sources, texts = _read_filter(Run(resources, plan), inputs) if inputs else (None, None)
    chosen = plan.setting.models
    with replacing(out) as partial:
        partial.mkdir()
        written = {
            name: _write_table(resources, name, sources, partial / f"{name}.rules{suffix}")
            for name in chosen
        }
        lm = config.lm and _write_lm(folder, config.lm, partial / f"lm.arpa{suffix}")
        if config.class_lm and resources.class_lm:  # loading checks the file of classes
            classes, ngrams = config.class_lm
            write_text(partial / PACKED_CLASS_LM.classes, resources.checked_lines(classes))
            ngrams = _write_lm(folder, ngrams, partial / f"classes.arpa{suffix}")
            config = replace(config, class_lm=PACKED_CLASS_LM._replace(ngrams=ngrams))
        copy_records(resources, chosen, partial)
        copy_texts(resources, partial, texts)
        config = replace(config, features=copy_features(resources, partial))
        left_out = set(config.names).difference(chosen)
        weights = {k: v for k, v in config.weights.items() if k.partition(".")[0] not in left_out}
        if left_out and all(model.reads_tree for model in written.values()):
            weights.pop("glue", None)
        defaults = config.defaults_for(config.defaults.among(chosen).models or chosen)
        write_config(
            partial,
            replace(config, models=written, neural={}, lm=lm, weights=weights, defaults=defaults),
        )


def _read_filter(run: Run, inputs: Inputs) -> tuple[list[_core.Source], list[str]]:
    """The sentences that `decode` would search, and the texts that it would try to recall.

    A faulty segment is reported and left out, since `decode` would not translate it either.
    """
    sources, texts = [], []
    for item in inputs.items:
        try:
            segment = run.reader.segment(item, split=True)
        except Error as fault:
            _log.error("error: %s", fault)
        else:
            sources += segment.sources
            texts.append(text_to_recall(item, segment))
    return sources, texts


def _trees_to_match(sources: Sequence[_core.Source], table: _core.Table) -> list[str]:
    """The sources' trees. Without a tree, decoding tries each word under each label."""
    unparsed = {word for source in sources if not source.tree for word in source.words}
    labels = [_core.escape_brackets(label) for label in table.root_labels]
    guesses = [f"({label} {_core.escape_brackets(word)})" for word in unparsed for label in labels]
    return [*(str(source.tree) for source in sources if source.tree), *sorted(guesses)]


def _whole_table(resources: Resources, name: str, scratch: Path) -> _core.Table:
    rules = resources.table(name)
    if not isinstance(rules, _core.Index):
        return cast(_core.Table, rules)
    path = scratch / f".{name}.whole"
    table = write_whole_table(rules, path, f"extracting {name}")
    path.unlink()  # It stays readable while it is open.
    return table


def _write_table(
    resources: Resources, name: str, sources: Sequence[_core.Source] | None, path: Path
) -> ModelConfig:
    model, table = resources.config.models[name], _whole_table(resources, name, path.parent)
    # Other toolkits know nothing of entities, so words are spelled plainly if they all can be.
    reordering = resources.reordering(name)
    escape = (
        "xml" if any(map(_training.needs_escape, filter(None, [table, reordering]))) else "none"
    )
    if escape == "xml":
        message = (
            f"{name} has words like ||| or [X], so its table spells & | [ ] < > \" ' as entities;"
            " another toolkit needs its input and language model spelled likewise"
        )
        warnings.warn(message, JointdecWarning, stacklevel=3)
    if sources is None:
        inputs = None
    elif model.reads_tree:
        inputs = _trees_to_match(sources, table)
    else:
        inputs = [" ".join(source.words) for source in sources]
    binarize, spelling = (
        _core.Binarize.__members__[model.binarize],
        _core.Escape.__members__[escape],
    )
    total = table.rule_count if inputs is None else None
    with create(path) as stream, progress_bar(f"{name} rules", total) as advance:

        def write(lines: bytes) -> None:
            stream.write(lines)
            advance(lines.count(b"\n"))

        count = _training.write_rules(table, inputs, model.max_span, binarize, spelling, write)
    if reordering:
        model = replace(model, reordering=path.name.replace(".rules", ".reordering"))
        with create(path.with_name(str(model.reordering))) as stream:
            _training.write_rules(reordering, None, 0, binarize, spelling, stream.write)
    _log.info("%s: %s of %s rules", name, f"{count:,}", f"{table.rule_count:,}")
    # Only Moses can spell a fragment that lacks its inner brackets.
    dialect = "moses" if table.is_flat else KINDS[model.kind].dialect
    context = copy_context(resources, name, path.parent)
    return replace(model, rules=path.name, dialect=dialect, escape=escape, context=context)


def _estimate_again(binary: Path, path: Path) -> bool:
    """Write a binary's n-grams from the text beside it, if that is what it was estimated from."""
    original, text = load_lm(binary), binary.with_name(LM_TEXTS[binary.name])
    arpa = path.with_name(".estimated.arpa")
    with warnings.catch_warnings(action="ignore", category=JointdecWarning):  # `train` gave them
        estimate_lm(map(split_words, read_lines(text)), original.order, arpa)
    again, sample = load_lm(arpa), list(map(split_words, islice(read_lines(text), _SAMPLE_LINES)))
    is_same = all(again.score(words) == original.score(words) for words in sample)
    if is_same := is_same and any(sample):
        write_text(path, read_lines(arpa))
    arpa.unlink()
    return is_same


def _write_lm(folder: Path, name: str, path: Path) -> str:
    lm = folder / name
    if name in LM_TEXTS and (folder / LM_TEXTS[name]).exists() and _estimate_again(lm, path):
        return path.name
    if name in ARPA_COPIES and (folder / ARPA_COPIES[name]).exists():
        lm = folder / ARPA_COPIES[name]
    check_lm(lm)
    if not is_binary_lm(lm):
        write_text(path, read_lines(lm))
        return path.name
    message = f"{lm} is a KenLM binary, which cannot be turned into text, so it is copied"
    warnings.warn(message, JointdecWarning, stacklevel=3)
    binary = path.with_name(f"{path.name.partition('.')[0]}.kenlm")
    shutil.copyfile(lm, binary)
    return binary.name
