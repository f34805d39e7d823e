"""`jointdec.train`: from a corpus to a tuned system in a folder."""

import logging
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.files import remove_leftovers
from jointdec.base.overwriting import check_outputs
from jointdec.base.paths import StrPath, as_paths, name_of
from jointdec.base.progress import whole_job
from jointdec.decoding.options import thread_count
from jointdec.decoding.system import System
from jointdec.formats.bilingual.records import Pair
from jointdec.formats.encodings import encoded
from jointdec.formats.lines import refuse_pipe
from jointdec.learning.learner import Learner
from jointdec.store.config import FILE_NAME, KINDS
from jointdec.store.memory import memory_of, write_memory
from jointdec.store.resources import Resources
from jointdec.training.bilingual_files import check_sources, read_bilingual_files
from jointdec.training.building import Build, Builder
from jointdec.training.choosing import Choice, choose_pairs, tune_and_choose
from jointdec.training.design import design_system
from jointdec.training.features import learn_features, with_features
from jointdec.training.holding_out import TuningData, choose_tuning_data
from jointdec.training.inputs import read_corpus_files
from jointdec.training.kinds import named_kinds
from jointdec.training.options import TrainingOptions, bytes_in
from jointdec.training.publishing import (
    add_files,
    check_learnt_pairs,
    is_published,
    publish,
    refuse_to_overwrite,
    system_files,
)
from jointdec.training.report import (
    closing_report,
    find_link_problems,
    find_lm_problems,
    find_problems,
)
from jointdec.training.timetable import timetable
from jointdec.training.workspace import FOLDER, Workspace, digest_of, workspace_in
from jointdec.tuning.development import DevelopmentSet, read_development_set

_log = logging.getLogger("jointdec")


def train(
    source: StrPath | None = None,
    target: StrPath | None = None,
    out: StrPath | None = None,
    *,
    corpus: Sequence[StrPath] | StrPath = (),
    models: Sequence[str] | str | None = None,
    source_lang: str | None = None,
    target_lang: str | None = None,
    units: str | None = None,
    source_units: str | None = None,
    target_units: str | None = None,
    source_trees: StrPath | None = None,
    target_trees: StrPath | None = None,
    parser: str | None = None,
    alignments: StrPath | None = None,
    aligner: str | None = None,
    max_span: int | None = None,
    lm: StrPath | None = None,
    lm_text: Sequence[StrPath] | StrPath = (),
    lm_order: int | None = None,
    word_classes: int | None = None,
    dev_source: StrPath | None = None,
    dev_refs: Sequence[StrPath] | StrPath = (),
    dev_trees: StrPath | None = None,
    dev_corpus: Sequence[StrPath] | StrPath = (),
    encoding: str | None = None,
    seed: int = 1,
    threads: int | None = None,
    memory: int | str = "2G",
    overwrite: bool = False,
) -> System:
    """Train a system on a corpus, write it to the folder `out`, and open it.

    Given the languages or the units, it builds the models that suit the corpus, tunes them, and
    records the best way to decode. A stopped call goes on when it is repeated.

    Args:
        source: The file of source sentences, one on each line.
        target: The file of their translations.
        out: The system's folder. It must be given.
        corpus: TMX, XLIFF, PO, TSV or CSV files, or folders of them, beside or in place of
            `source` and `target`.
        models: The kinds of model to build in place of the default system: any of `phrase`,
            `hiero`, `t2s`, `s2t` and `t2t`, as a list or with commas.
        source_lang: The source's language, such as `en`. Without it, and unless `corpus` names
            one, the source is taken to be tokenised already.
        target_lang: Likewise for the target.
        units: What the models read and write on both sides: `word`, `subword` or `char`. By
            default the corpus decides between words and subwords. `char` is for spelling.
        source_units: The units of the source alone.
        target_units: The units of the target alone.
        source_trees: A file with a tree for each source sentence, for `t2s` and `t2t`.
        target_trees: A file with a tree for each target sentence, for `s2t` and `t2t`.
        parser: `spacy:MODEL`, which parses the source here and in decoding.
        alignments: A file of word links, such as `0-0 1-2`, in place of the aligner's.
        aligner: `hmm`, `gibbs`, `monotone`, `eflomal` or `fast_align`. The default is `monotone`
            for spelling, and otherwise `hmm`, together with `gibbs` on a small corpus.
        max_span: The most source units under one rule. The default is 10, or 6 for spelling.
        lm: A finished language model, as an ARPA file or a KenLM binary.
        lm_text: More text or word lists in the target language, for the language model.
        lm_order: The length of its longest n-grams. The default is 4, or 7 for characters.
        word_classes: The number of classes of a second language model. 0 builds none. By default
            the vocabulary's size decides.
        dev_source: The development set to tune on, as sentences, trees or a test set. Without one,
            the default system is tuned on pairs that it holds out.
        dev_refs: One or more files with its references.
        dev_trees: A file with a tree for each of its sentences.
        dev_corpus: A development set in files like those of `corpus`.
        encoding: The encoding of all those text files, such as `cp1252`. The default is UTF-8.
        seed: The seed of all random draws.
        threads: How many threads to use. The default is one for each core. The result is the same.
        memory: How much rule extraction may take, in bytes or as a size such as `4G`.
        overwrite: Whether to replace a system that is in the folder.
    """
    if out is None:
        raise Error("give `out`, the system's folder")
    corpora, dev_corpora = (encoded(as_paths(paths), encoding) for paths in (corpus, dev_corpus))
    beside = {
        "--source-trees": source_trees,
        "--target-trees": target_trees,
        "--alignments": alignments,
    }
    check_sources(source, target, corpora, beside)
    if dev_corpora and (dev_source or dev_refs or dev_trees):
        raise Error("give the development set as --dev-corpus or as --dev-source, not as both")
    has_source_trees = source_trees is not None or parser is not None
    kinds = None
    if models is not None:
        kinds = named_kinds(
            models, has_source_trees=has_source_trees, has_target_trees=target_trees is not None
        )
    options = TrainingOptions(
        kinds=kinds,
        has_source_trees=has_source_trees,
        source_lang=source_lang,
        target_lang=target_lang,
        source_units=source_units or units,
        target_units=target_units or units,
        parser=parser,
        aligner=aligner,
        max_span=max_span,
        lm=lm,
        lm_order=lm_order,
        word_classes=word_classes,
        seed=seed,
    )
    threads, memory = thread_count(threads), bytes_in(memory)
    source, target = encoded(source, encoding), encoded(target, encoding)
    dev_source = encoded(dev_source, encoding)
    source_trees, target_trees = encoded(source_trees, encoding), encoded(target_trees, encoding)
    alignments, dev_trees = encoded(alignments, encoding), encoded(dev_trees, encoding)
    lm_texts, references = (encoded(as_paths(paths), encoding) for paths in (lm_text, dev_refs))
    if lm is not None and lm_texts:
        raise Error("--lm is a finished language model, so --lm-text cannot add to it")
    for path in filter(None, [lm, dev_source, dev_trees, *references]):
        refuse_pipe(path)

    folder = Path(out)
    remove_leftovers(folder / FOLDER)
    if not overwrite and not (folder / FOLDER).exists():
        refuse_to_overwrite(folder)
    bilingual = read_bilingual_files(corpora, dev_corpora, options)
    options = replace(options, source_lang=bilingual.source_lang, target_lang=bilingual.target_lang)
    check_learnt_pairs(folder, options.source_lang, options.target_lang)
    inputs = [source, target, bilingual.paths, source_trees, target_trees, alignments, lm_texts]
    # These are checked apart, because a stopped run's files are linked into its system.
    for written in [folder / FOLDER], [folder / FILE_NAME, *system_files(folder)]:
        check_outputs(written, [*inputs, lm, dev_source, references, dev_trees])
    if source_trees is not None and not any(KINDS[kind].reads_tree for kind in options.listed):
        _warn_of(["none of the models uses --source-trees"])
        source_trees = None
    if target_trees is not None and not any(KINDS[kind].builds_tree for kind in options.listed):
        _warn_of(["none of the models uses --target-trees"])
        target_trees = None
    development = bilingual.development or _read_development_set(
        dev_source, references, dev_trees, options
    )
    if development:
        _check_trees(development, options)

    with workspace_in(folder) as workspace:
        files = read_corpus_files(
            workspace.scratch,
            source,
            target,
            source_trees,
            target_trees,
            alignments,
            lm_texts,
            bilingual.pairs,
        )
        builder = Builder(files, options, design_system(options, files), threads, memory)
        _make(builder, development, bilingual.pairs, workspace, folder, overwrite=overwrite)
    return System(folder)


def _make(
    builder: Builder,
    development: DevelopmentSet | None,
    to_recall: Sequence[Pair],
    workspace: Workspace,
    out: Path,
    *,
    overwrite: bool,
) -> None:
    files, options = builder.corpus, builder.options
    # This marks the system in the folder as this run's own, which a rerun may take up.
    lm_digest = options.lm and digest_of(Path(options.lm))
    published = workspace.path_of("published", (files, options, lm_digest))
    if not overwrite and not published.exists():
        refuse_to_overwrite(out)
    problems = _warn_of(find_problems(files, development))
    data = choose_tuning_data(files, development, may_hold_out=builder.design.is_automatic)

    with whole_job("training", timetable(builder, data)):
        if data:
            builder = choose_pairs(builder, data, workspace)
        build = builder.build(workspace)
        problems += _warn_of(find_link_problems(build))
        if options.lm is not None:
            problems += _warn_of(find_lm_problems(name_of(options.lm), build))
        system = build.assemble(workspace)
        write_memory(system, memory_of(to_recall))
        # A first system can be used while it is tuned. An earlier one stays until then.
        if not (out / FILE_NAME).exists():
            publish(system, out, published)
            system = out
        elif is_published(system, out, published):
            system = out
        choice = _tune(builder, build, data, workspace, system) if data else None
    if system != out:
        publish(system, out, published)
    for line in closing_report(out, build, data, choice, problems):
        _log.info("%s", line)
    if kept := Learner(Resources(out)).realign():
        _log.info("  learnt pairs that it keeps: %s", f"{kept:,}")


def _tune(
    builder: Builder, build: Build, data: TuningData, workspace: Workspace, system: Path
) -> Choice:
    """Store features and weights in `system`. They are tuned without the tuning pairs."""
    apart = data.workspace_in(workspace)
    partial = builder.build(apart, data) if data.needs_own_system else build
    features = learn_features(builder, partial, apart)
    trial = with_features(partial, features, builder.design).assemble(workspace.labelled("to tune"))
    checkpoints, seed = workspace.folder / "tuning-run", builder.options.seed
    choice = tune_and_choose(
        trial, data, builder.design, checkpoints, seed=seed, threads=builder.threads
    )
    if features:
        # The networks take long to train, and the few pairs more would add little to them.
        features = learn_features(builder, build, workspace, features["network"])
        add_files(system, features.values(), with_features(build, features, builder.design).config)
    choice.store(system)
    return choice


def _read_development_set(
    source: StrPath | None, refs: list[StrPath], trees: StrPath | None, options: TrainingOptions
) -> DevelopmentSet | None:
    if source is None and not refs and trees is None:
        return None
    if source is None or not refs:
        raise Error("tuning needs both --dev-source and --dev-refs")
    return read_development_set(source, refs, trees, language=options.target_lang)


def _check_trees(development: DevelopmentSet, options: TrainingOptions) -> None:
    tree_kinds = [kind for kind in options.listed if KINDS[kind].reads_tree]
    if tree_kinds and not development.has_trees and not options.parser:
        lack = f"the development set has no trees to tune {', '.join(tree_kinds)} with"
        if tree_kinds == options.listed:
            raise Error(f"{lack}; give --dev-trees")
        _warn_of([f"{lack}; give --dev-trees"])


def _warn_of(problems: Iterable[str]) -> list[str]:
    problems = list(problems)
    for problem in problems:
        warnings.warn(problem, JointdecWarning, stacklevel=3)
    return problems
