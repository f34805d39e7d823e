"""Tuning one setting of a system on a development set in memory. No weights are written here."""

import hashlib
import logging
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from jointdec.base.checks import check_count, check_keywords
from jointdec.base.errors import Error
from jointdec.decoding.dispatch import optional_cluster
from jointdec.decoding.options import Options, SearchKeywords, search_thread_count
from jointdec.decoding.plan import Plan, make_plan
from jointdec.decoding.run import Run
from jointdec.formats.lines import split_words
from jointdec.store.resources import Resources
from jointdec.store.weights import Setting, Weights, read_weights
from jointdec.tuning.checkpoint import Checkpoint
from jointdec.tuning.consensus import tune_consensus
from jointdec.tuning.decoding import DevelopmentDecoder
from jointdec.tuning.development import DevelopmentSet
from jointdec.tuning.development_checks import find_flaw
from jointdec.tuning.forests import ForestSearch
from jointdec.tuning.loop import Iteration, best_iteration, run_mert
from jointdec.tuning.objective import Objective
from jointdec.tuning.optimiser import optimise
from jointdec.tuning.options import (
    DEFAULT_METRIC,
    DEFAULT_NBEST,
    MAX_NBEST,
    TuningKeywords,
    TuningOptions,
)
from jointdec.tuning.votes import tune_votes

if TYPE_CHECKING:
    from distributed import Client

logger = logging.getLogger("jointdec")

# With weights this many times larger, a translation's best derivation makes up all of its sum, so
# that mtd chooses as mdd does.
_VITERBI_SCALE = 256
# Tuning for mtd goes on from mdd's weights times this. On development sets, the best scale for sums
# lay between 1.5 and 3.
_SUM_SCALE = 2


class Keywords(SearchKeywords, TuningKeywords, total=False):
    nbest: int


@dataclass(frozen=True)
class Tuned:
    """The weights that decoded a development set best, and how they were found."""

    setting: Setting
    weights: dict[str, float]
    metric: str  # its name as it is printed
    history: list[Iteration]
    segments: int
    faults: int  # segments that could not be translated, and counted as blank

    @property
    def score(self) -> float:
        """The metric's usual value for these weights."""
        return best_iteration(self.history).reported

    @property
    def objective(self) -> float:
        """The value that was maximised. For every metric, the better run has the higher one."""
        return best_iteration(self.history).score


class Tuner:
    """Making one checks the options and settles the setting. `tune` then does the long work.

    The keywords are those of `jointdec.tune`.
    """

    def __init__(
        self, resources: Resources, development: DevelopmentSet, **keywords: Unpack[Keywords]
    ) -> None:
        check_keywords("tune", keywords, Keywords)
        given: dict[str, Any] = {"nbest": DEFAULT_NBEST, **keywords}
        own = {field.name for field in fields(TuningOptions)} & given.keys()
        self._options = TuningOptions(**{name: given.pop(name) for name in own})
        check_count("nbest", given["nbest"], least=1, most=MAX_NBEST)
        self._decoding = Options(**given)
        self.resources, self.development = resources, development
        self.plan, self._is_untuned = _starting_plan(
            resources, self._decoding, development.has_trees
        )
        self.objective = Objective(
            development.references.texts,
            self._options.metric or resources.config.tuning_metric or DEFAULT_METRIC,
            lowercase=self._options.lowercase,
            tokenize=self._options.tokenize,
            language=development.references.language or resources.text.settings.target_lang,
            detokenize=self._detokenize,
        )

    @cached_property
    def run(self) -> Run:
        """The run with the starting weights. The first use loads the system's tables."""
        run = Run(self.resources, self.plan)
        run.check(has_trees=self.development.has_trees)
        return run

    def tune(
        self,
        *,
        threads: int | None = None,
        cluster: "Client | str | None" = None,
        checkpoints: Path | None = None,
    ) -> Tuned:
        """With a folder for `checkpoints`, a stopped call goes on when it is repeated."""
        resources, plan, options = self.resources, self.plan, self._options
        if options.line_search == "forest" and (plan.setting.mode != "mdd" or cluster is not None):
            raise Error("the line search over forests is for the mode mdd alone, without a cluster")
        run = self.run
        with optional_cluster(cluster) as opened:
            items, threads = self.development.items, search_thread_count(threads, self._decoding)
            decoder = DevelopmentDecoder(run, items, self._decoding.nbest, threads, opened)
            checkpoint = Checkpoint(checkpoints, self._identity(decoder))
            weights, origin = plan.weights, plan.weights_origin
            for mode in self._modes(has_network=run.voter is not None):
                decoder.setting = replace(_of_grammars(resources, plan.setting), mode=mode)
                logger.info(f"tuning {decoder.setting.name}, with starting weights from {origin}")
                tune_mode = tune_consensus if mode == "mbr" else _tune_models
                weights, history = tune_mode(
                    decoder, self.objective, weights, options, checkpoint.part(mode)
                )
                origin = f"the run for {mode}"
            if run.voter:
                logger.info(f"tuning {plan.setting.name}, with the grammars' weights from {origin}")
                voting = replace(plan, weights=plan.weights | weights)
                weights, history = tune_votes(decoder, self.objective, voting, options, checkpoint)
        metric, faults = self.objective.name, len(decoder.faults)
        return Tuned(plan.setting, weights, metric, history, len(items), faults)

    def find_flaw(self, threads: int | None = None) -> str | None:
        """What makes the development set unfit, such as a swap. Lesser faults are warnings."""
        return find_flaw(self.run, self.development, search_thread_count(threads, self._decoding))

    def _modes(self, *, has_network: bool) -> list[str]:
        """The modes in which the grammars are tuned, in turn. Untuned ones begin with mdd."""
        if self._is_untuned:
            return list(dict.fromkeys(["mdd", self.plan.setting.mode]))
        return [] if has_network else [self.plan.setting.mode]

    def _detokenize(self, line: str) -> str:
        if self.resources.config.text:
            line = self.resources.text.detokenize(split_words(line))
        return self.development.references.unescape(line)

    def _identity(self, decoder: DevelopmentDecoder) -> str:
        """A digest of all that the iterations depend on. Their number may change."""
        config, folder = self.resources.config, self.resources.folder
        files = [folder / name for name in config.files]
        stamps = [(each.stat().st_size, each.stat().st_mtime_ns) for each in files if each.exists()]
        plan, options = replace(self.plan, weights_origin=""), replace(self._options, iterations=0)
        parts = (
            (config, stamps, plan, options),
            (decoder.features, decoder.nbest, decoder.sentences, self.objective.references),
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()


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
        [weights * _VITERBI_SCALE, weights * _SUM_SCALE] if sums else [weights],
        iterations=options.iterations,
        seed=options.seed,
        threads=decoder.threads,
        scale_matters=sums,
        checkpoint=checkpoint,
        optimiser=forests.optimise if forests else optimise,
    )
    return decoder.named(best_iteration(history).weights), history


def _starting_plan(resources: Resources, options: Options, has_trees: bool) -> tuple[Plan, bool]:
    """The plan to start from, and whether its grammars' weights are still untuned.

    It never has the setting's own tuned weights, so that a repeated command gives the same result.
    """
    if options.weights is not None:
        return make_plan(resources, options, has_trees=has_trees), False
    plan = make_plan(resources, replace(options, weights={}), has_trees=has_trees)
    grammars = _of_grammars(resources, plan.setting)
    if grammars != plan.setting and (tuned := grammars.find_tuned(resources.folder)):
        weights = {**resources.config.weights, **read_weights(tuned)}
        return replace(plan, weights=weights, weights_origin=str(tuned)), False
    tuned = replace(plan.setting, mode="mdd").weights_path(resources.folder)
    # A caller who names no mode wants the system tuned as a whole, which begins with mdd.
    if options.mode not in (None, "mdd") and tuned.exists():
        return replace(plan, weights=read_weights(tuned), weights_origin=str(tuned)), False
    untuned = replace(plan, weights=dict(resources.config.weights), weights_origin="[weights]")
    return untuned, bool(grammars.models)


def _of_grammars(resources: Resources, setting: Setting) -> Setting:
    """The setting without its neural model."""
    return replace(setting, models=tuple(m for m in setting.models if m in resources.config.models))
