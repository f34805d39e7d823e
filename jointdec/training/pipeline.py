"""`jointdec.train`."""

import logging
import re
import warnings
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

from jointdec.base.checks import check_choice, check_count
from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.files import remove_leftovers
from jointdec.base.paths import StrPath, as_paths
from jointdec.decoding.options import thread_count
from jointdec.decoding.system import System
from jointdec.formats.lines import refuse_pipe
from jointdec.store.config import DEFAULT_MAX_SPAN, FILE_NAME, KINDS, ModelConfig, SystemConfig
from jointdec.store.packing import (
    PACKED_CLASS_LM,
    PACKED_LM,
    packed_reordering_name,
    packed_table_name,
)
from jointdec.text import UNITS, TextSettings
from jointdec.training import stages
from jointdec.training.alignment import ALIGNERS
from jointdec.training.class_model import MOST_CLASSES
from jointdec.training.inputs import read_corpus_files
from jointdec.training.kinds import BINARIZE, choose_kinds, starting_weights
from jointdec.training.language_model import check_lm_order
from jointdec.training.preparation import prepare, text_pipeline_in
from jointdec.training.publishing import assemble, is_published, publish, refuse_to_overwrite
from jointdec.training.workspace import FOLDER, digest_of, workspace_in
from jointdec.tuning.development import read_development_set

_LEAST_MEMORY = 256 << 20
_MOST_SPAN = 50

_log = logging.getLogger("jointdec")


def train(
    source: StrPath,
    target: StrPath,
    out: StrPath,
    *,
    models: Sequence[str] | str | None = None,
    source_lang: str | None = None,
    target_lang: str | None = None,
    units: str = UNITS[0],
    source_trees: StrPath | None = None,
    target_trees: StrPath | None = None,
    parser: str | None = None,
    alignments: StrPath | None = None,
    aligner: str = ALIGNERS[0],
    max_span: int = DEFAULT_MAX_SPAN,
    lm: StrPath | None = None,
    lm_text: Sequence[StrPath] | StrPath = (),
    lm_order: int = 4,
    word_classes: int | None = None,
    dev_source: StrPath | None = None,
    dev_refs: Sequence[StrPath] | StrPath = (),
    dev_trees: StrPath | None = None,
    seed: int = 1,
    threads: int | None = None,
    memory: int | str = "2G",
    overwrite: bool = False,
) -> System:
    """Train a system on two files of paired lines, write it to the folder `out`, and open it.

    The options are those of `jointdec train`. A stopped call goes on when repeated.
    """
    settings = TextSettings(source_lang, target_lang, units, units, parser=parser)
    kinds = choose_kinds(
        models,
        has_source_trees=source_trees is not None or parser is not None,
        has_target_trees=target_trees is not None,
    )
    lm_texts, references = as_paths(lm_text), as_paths(dev_refs)
    if lm is not None and lm_texts:
        raise Error("--lm is a finished language model, so --lm-text cannot add to it")
    check_choice("the aligner", aligner, ALIGNERS)
    check_count("the max span", max_span, least=1, most=_MOST_SPAN)
    check_count("the language model's order", lm_order, least=0)
    check_lm_order(lm_order)
    check_count("the number of word classes", word_classes or 0, least=0, most=MOST_CLASSES)
    check_count("the seed", seed, least=0)
    threads, memory = thread_count(threads), _bytes_in(memory)
    needs_source_trees = any(KINDS[kind].reads_tree for kind in kinds)
    if source_trees is not None and not needs_source_trees:
        _warn_unused("--source-trees")
        source_trees = None
    if target_trees is not None and not any(KINDS[k].builds_tree for k in kinds):
        _warn_unused("--target-trees")
        target_trees = None

    for path in filter(None, [lm, dev_source, dev_trees, *references]):
        refuse_pipe(path)
    folder = Path(out)
    remove_leftovers(folder / FOLDER)
    if not overwrite and not (folder / FOLDER).exists():
        refuse_to_overwrite(folder)
    _check_development_set(dev_source, references, dev_trees, kinds, parser)
    with workspace_in(folder) as workspace:
        files = read_corpus_files(
            workspace.scratch, source, target, source_trees, target_trees, alignments, lm_texts
        )
        lm_key = lm_order if lm is None else digest_of(Path(lm))
        # Marks the system in the folder as this run's own, which a rerun may take up.
        published = workspace.path_of(
            "published", (files, settings, kinds, aligner, max_span, lm_key, word_classes, seed)
        )
        if not overwrite and not published.exists():
            refuse_to_overwrite(folder)

        prepared = workspace.stage("text", (files, settings), partial(prepare, files, settings))
        text = text_pipeline_in(prepared)
        if lm is None:
            lm_folder = stages.estimate_lm_stage(workspace, prepared / "lm_text", lm_order)
        else:
            lm_folder = stages.given_lm_stage(workspace, Path(lm))
        class_files = stages.class_lm_stage(workspace, prepared / "lm_text", word_classes)
        corpus = stages.AlignedCorpus(
            *(prepared / field.name for field in fields(stages.AlignedCorpus))
        )
        if needs_source_trees and files.source_trees is None:
            corpus = replace(
                corpus, source_trees=stages.parse_stage(workspace, text, corpus.source)
            )
        if files.alignments is None:
            links = stages.alignment_stage(workspace, corpus, aligner, seed, threads)
            corpus = replace(corpus, links=links)
        parts = [stages.rules_stage(workspace, k, corpus, max_span, threads, memory) for k in kinds]
        if "phrase" in kinds:
            parts.append(stages.reordering_stage(workspace, corpus, max_span))

        config = SystemConfig(
            {kind: _model_config(kind, max_span) for kind in kinds},
            PACKED_LM,
            starting_weights(kinds, has_classes=bool(class_files)),
            text.settings.to_table(),
            class_lm=PACKED_CLASS_LM if class_files else None,
        )
        parts += [*lm_folder.glob("lm.*"), *class_files, *(prepared / name for name in text.files)]

        def tune_in(system: Path) -> None:
            if dev_source is not None:
                from jointdec.tuning.api import tune

                tune(system, dev_source, references, trees=dev_trees, seed=seed, threads=threads)

        # A first system can be used while it is tuned. An earlier one stays until then.
        tunes_first = (folder / FILE_NAME).exists() and not published.exists()
        if not is_published(folder, published):
            system = workspace.path_of("system", (sorted(parts), dev_source, references, dev_trees))
            assemble(system, parts, config)
            if tunes_first:
                tune_in(system)
            publish(system, folder, published)
        _log.info("wrote %s", out)
        if not tunes_first:
            tune_in(folder)
    return System(folder)


def _check_development_set(
    source: StrPath | None,
    refs: list[StrPath],
    trees: StrPath | None,
    kinds: list[str],
    parser: str | None,
) -> None:
    if source is None and not refs and trees is None:
        return
    if source is None or not refs:
        raise Error("tuning needs both --dev-source and --dev-refs")
    tree_kinds = [kind for kind in kinds if KINDS[kind].reads_tree]
    if not read_development_set(source, refs, trees).has_trees and tree_kinds and not parser:
        message = f"the development set has no trees to tune {', '.join(tree_kinds)} with"
        if tree_kinds == kinds:
            raise Error(f"{message}; give --dev-trees")
        warnings.warn(f"{message}; give --dev-trees", JointdecWarning, stacklevel=3)


def _model_config(kind: str, max_span: int) -> ModelConfig:
    rules = packed_table_name(kind)
    reordering = packed_reordering_name(kind) if kind == "phrase" else None
    return ModelConfig(kind, rules, None, "xml", max_span, BINARIZE, reordering)


def _warn_unused(flag: str) -> None:
    warnings.warn(f"none of the models uses {flag}", JointdecWarning, stacklevel=3)


def _bytes_in(memory: int | str) -> int:
    size = re.fullmatch(
        r"([0-9]{1,15}(?:\.[0-9]+)?) ?(?:([KMGT])i?)?B?", str(memory), re.IGNORECASE
    )
    if size:
        count = int(float(size[1]) * 1024 ** " KMGT".index((size[2] or " ").upper()))
        if count >= _LEAST_MEMORY:
            return min(count, 1 << 60)
    raise Error(
        f"--memory must be a size of {_LEAST_MEMORY >> 20}M or more, such as 4G, not {memory!r}"
    )
