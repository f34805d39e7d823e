"""`jointdec.tune`: from a system and a development set to a file of weights."""

import hashlib
import logging
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from jointdec.base.checks import check_count, check_keywords
from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.paths import StrPath
from jointdec.decoding.dispatch import optional_cluster
from jointdec.decoding.options import Options, SearchKeywords, search_thread_count
from jointdec.decoding.plan import Plan, make_plan
from jointdec.decoding.run import Run
from jointdec.decoding.system import System
from jointdec.evaluation.metrics import DEFAULT_TOKENIZER
from jointdec.formats.lines import split_words
from jointdec.store.resources import Resources
from jointdec.store.weights import Setting, Weights, read_weights, write_weights
from jointdec.tuning.checkpoint import Checkpoint
from jointdec.tuning.consensus import tune_consensus
from jointdec.tuning.decoding import DevelopmentDecoder
from jointdec.tuning.development import DevelopmentSet, read_development_set
from jointdec.tuning.forests import ForestSearch
from jointdec.tuning.loop import Iteration, best_iteration, run_mert
from jointdec.tuning.objective import Objective
from jointdec.tuning.optimiser import optimise
from jointdec.tuning.options import DEFAULT_NBEST, MAX_NBEST, TuningKeywords, TuningOptions
from jointdec.tuning.plot import plot_progress
from jointdec.tuning.votes import tune_votes

if TYPE_CHECKING:
    from distributed import Client

logger = logging.getLogger("jointdec")

_SHARP = 256  # a scale at which sums are their best derivations, so that mtd is mdd


@dataclass(frozen=True)
class TuningResult:
    weights: dict[str, float]
    score: float  # on the development set, as decoded with these weights
    scores: list[float]  # of each iteration
    path: Path  # of the weights
    faults: int  # sentences that could not be translated, and counted as blank


class _Keywords(SearchKeywords, TuningKeywords, total=False):
    nbest: int


def tune(
    system: System | StrPath,
    source: StrPath,
    refs: StrPath | Sequence[StrPath],
    *,
    trees: StrPath | None = None,
    input_format: str = "auto",
    out: StrPath | None = None,
    threads: int | None = None,
    cluster: "Client | str | None" = None,
    **keywords: Unpack[_Keywords],
) -> TuningResult:
    """Tune the weights of one setting, and store them in the system or in the file `out`.

    It takes the options of `jointdec tune` as keywords. A stopped call goes on when repeated.
    """
    check_keywords("tune", keywords, _Keywords)
    given: dict[str, Any] = {"nbest": DEFAULT_NBEST, **keywords}
    own = {field.name for field in fields(TuningOptions)} & given.keys()
    options = TuningOptions(**{name: given.pop(name) for name in own})
    check_count("nbest", given["nbest"], least=1, most=MAX_NBEST)
    decoding = Options(**given)
    if options.line_search == "forest" and (decoding.mode != "mdd" or cluster is not None):
        raise Error("the line search over forests is for the mode mdd alone, without a cluster")
    resources = (system if isinstance(system, System) else System(system))._resources
    development = read_development_set(source, refs, trees, input_format)
    plan, is_untuned = _starting_plan(resources, decoding, development.has_trees)
    path = _weights_path(resources, plan, out)
    objective = _objective(resources, development, options)
    run = Run(resources, plan)
    run.check(has_trees=development.has_trees)
    with optional_cluster(cluster) as opened:
        items, threads = development.items, search_thread_count(threads, decoding)
        decoder = DevelopmentDecoder(run, items, decoding.nbest, threads, opened)
        weights, origin = plan.weights, plan.weights_origin
        checkpoint = Checkpoint(
            _beside(path, "resume"), _identity(plan, decoder, objective, options)
        )
        modes = list(dict.fromkeys(["mdd", decoding.mode])) if is_untuned else [decoding.mode]
        for mode in [] if run.voter and not is_untuned else modes:
            decoder.setting = replace(_of_grammars(resources, plan.setting), mode=mode)
            logger.info(f"tuning {decoder.setting.name}, with starting weights from {origin}")
            tune_mode = tune_consensus if mode == "mbr" else _tune_models
            weights, history = tune_mode(
                decoder, objective, weights, options, checkpoint.part(mode)
            )
            origin = f"the run for {mode}"
        if run.voter:
            logger.info(f"tuning {plan.setting.name}, with the grammars' weights from {origin}")
            voting = replace(plan, weights=plan.weights | weights)
            weights, history = tune_votes(decoder, objective, voting, options, checkpoint)

    best = best_iteration(history)
    outcome = f"{objective.name} {best.score:.2f} on {len(development.items):,} segments"
    plot_progress(history, objective.name, plan.setting.name, _beside(path, "progress.svg"))
    write_weights(path, weights, [f"{plan.setting.name}: {outcome}"])
    checkpoint.remove()
    logger.info(f"wrote {path}: {outcome}")
    if best.score == 0:
        message = "the score is 0; check that --source and --refs are in the system's languages"
        warnings.warn(message, JointdecWarning, stacklevel=2)
    scores = [iteration.score for iteration in history]
    return TuningResult(weights, best.score, scores, path, len(decoder.faults))


def _tune_models(
    decoder: DevelopmentDecoder,
    objective: Objective,
    start: Weights,
    options: TuningOptions,
    checkpoint: Checkpoint,
) -> tuple[dict[str, float], list[Iteration]]:
    weights, sums = decoder.vector(start), decoder.setting.mode == "mtd"
    forests = ForestSearch(decoder) if options.line_search == "forest" else None
    history = run_mert(
        forests.decode if forests else decoder,
        objective,
        [weights * _SHARP, weights] if sums else [weights],
        iterations=options.iterations,
        seed=options.seed,
        threads=decoder.threads,
        scale_matters=sums,
        checkpoint=checkpoint,
        optimiser=forests.optimise if forests else optimise,
    )
    return decoder.named(best_iteration(history).weights), history


def _starting_plan(resources: Resources, options: Options, has_trees: bool) -> tuple[Plan, bool]:
    """Never from the setting's own tuned weights, so that a command repeats its result."""
    if options.weights is not None:
        return make_plan(resources, options, has_trees=has_trees), False
    plan = make_plan(resources, replace(options, weights={}), has_trees=has_trees)
    grammars = _of_grammars(resources, plan.setting)
    if grammars != plan.setting and (tuned := grammars.find_tuned(resources.folder)):
        weights = {**resources.config.weights, **read_weights(tuned)}
        return replace(plan, weights=weights, weights_origin=str(tuned)), False
    tuned = replace(plan.setting, mode="mdd").weights_path(resources.folder)
    if options.mode != "mdd" and tuned.exists():
        options = replace(options, models=plan.setting.models, weights=tuned)
        return make_plan(resources, options, has_trees=has_trees), False
    return replace(plan, weights=dict(resources.config.weights), weights_origin="[weights]"), bool(
        grammars.models
    )


def _of_grammars(resources: Resources, setting: Setting) -> Setting:
    return replace(setting, models=tuple(m for m in setting.models if m in resources.config.models))


def _weights_path(resources: Resources, plan: Plan, out: StrPath | None) -> Path:
    if out is None and resources.is_demo:
        raise Error(
            "the demo is never written to; name a system with --system, or a file with --out"
        )
    path = plan.setting.weights_path(resources.folder) if out is None else Path(out)
    if path.exists() and not path.is_file():
        raise Error(f"cannot write the weights to {path}, which is not a file; name one with --out")
    return path


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(f"{path.name.removesuffix('.toml')}.{ending}")


def _objective(
    resources: Resources, development: DevelopmentSet, options: TuningOptions
) -> Objective:
    def detokenize(line: str) -> str:
        return resources.text.detokenize(split_words(line))

    return Objective(
        development.references,
        options.metric,
        lowercase=options.lowercase,
        tokenize=options.tokenize or resources.text.metric_tokenizer or DEFAULT_TOKENIZER,
        detokenize=detokenize if resources.config.text else None,
    )


def _identity(
    plan: Plan, decoder: DevelopmentDecoder, objective: Objective, options: TuningOptions
) -> str:
    """A digest of all that the iterations depend on. Their number may change."""
    config, folder = decoder.resources.config, decoder.resources.folder
    files = [folder / name for name in config.files]
    stamps = [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]
    parts = (
        (config, stamps, replace(plan, weights_origin=""), replace(options, iterations=0)),
        (decoder.features, decoder.nbest, decoder.sentences, objective.references),
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()
