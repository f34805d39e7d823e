"""Tuning one setting of a system on a development set in memory. No weights are written here."""

import hashlib
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from jointdec.base.checks import check_count, check_keywords
from jointdec.base.errors import Error
from jointdec.decoding.dispatch import optional_cluster
from jointdec.decoding.features import translation_features
from jointdec.decoding.options import Options, SearchKeywords, search_thread_count
from jointdec.decoding.plan import Plan, make_plan, of_grammars
from jointdec.decoding.rescoring import Function
from jointdec.decoding.run import Run
from jointdec.formats.lines import split_words
from jointdec.store.consensus import with_consensus_weights
from jointdec.store.resources import Resources
from jointdec.store.weights import Setting, Weights, read_weights
from jointdec.tuning.checkpoint import Checkpoint
from jointdec.tuning.consensus import tune_consensus
from jointdec.tuning.decoding import DevelopmentDecoder
from jointdec.tuning.development import DevelopmentSet
from jointdec.tuning.development_checks import find_flaw
from jointdec.tuning.forests import ForestSearch
from jointdec.tuning.kept_forests import KeptForests
from jointdec.tuning.loop import Decode, Iteration, best_iteration, run_mert
from jointdec.tuning.objective import Objective, Vector
from jointdec.tuning.optimiser import minimise_risk, optimise
from jointdec.tuning.options import (
    DEFAULT_METRIC,
    DEFAULT_NBEST,
    MAX_NBEST,
    TuningKeywords,
    TuningOptions,
)
from jointdec.tuning.prior import Prior
from jointdec.tuning.second_pass import tune_functions, tune_second_pass
from jointdec.tuning.separate import ORIGIN, gains_clearly, separate_weights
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
    features: Mapping[str, Function] | None


@dataclass(frozen=True)
class Tuned:
    """The weights that decoded a development set best, and how they were found."""

    setting: Setting
    weights: dict[str, float]
    metric: str  # its name as it is printed
    history: list[Iteration]
    segments: int
    faults: int  # segments that could not be translated, and counted as blank
    # If `tune` was for the search only: the optimiser's next weights, which no decoding has tried.
    untried: dict[str, float] | None = None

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
            unescape=development.references.unescape,
        )

    @cached_property
    def run(self) -> Run:
        """The run with the starting weights. The first use loads the system's tables."""
        run = Run(self.resources, replace(self.plan, functions={}))
        run.check(has_trees=self.development.has_trees)
        return run

    def tune(
        self,
        *,
        threads: int | None = None,
        cluster: "Client | str | None" = None,
        checkpoints: Path | None = None,
        search_only: bool = False,
    ) -> Tuned:
        """With a folder for `checkpoints`, a stopped call goes on when it is repeated.

        `search_only` leaves the second pass to `add_second_pass`.
        """
        resources, plan, options = self.resources, self.plan, self._options
        if options.line_search == "forest" and (plan.setting.mode != "mdd" or cluster is not None):
            raise Error("the line search over forests is for the mode mdd alone, without a cluster")
        run = self.run
        with optional_cluster(cluster) as opened:
            items, threads = self.development.items, search_thread_count(threads, self._decoding)
            decoder = DevelopmentDecoder(run, items, self._decoding.nbest, threads, opened)
            self._decoder, checkpoint = decoder, Checkpoint(checkpoints, self._identity(decoder))
            weights, origin = plan.weights, plan.weights_origin
            modes = self._modes(has_network=run.voter is not None)
            untried: list[Vector] = []
            for mode in modes:
                decoder.setting = replace(of_grammars(resources, plan.setting), mode=mode)
                logger.info(f"tuning {decoder.setting.name}, with starting weights from {origin}")
                tune_models = partial(_tune_models, on_next=untried.append if search_only else None)
                tune_mode = tune_consensus if mode == "mbr" else tune_models
                weights, history = tune_mode(
                    decoder, self.objective, weights, options, checkpoint.part(mode)
                )
                if origin == ORIGIN and not gains_clearly(self.objective, history):
                    weights, history = decoder.named(history[0].weights), history[:1]
                    untried.clear()
                origin = f"the run for {mode}"
            if modes and translation_features(resources) and not search_only:
                searching = replace(plan, setting=decoder.setting, weights=weights, functions={})
                own, (_, reranked) = tune_second_pass(decoder, self.objective, searching)
                if own and reranked.score > best_iteration(history).score:
                    weights, history = weights | own, [*history, reranked]
            if run.voter:
                logger.info(f"tuning {plan.setting.name}, with the grammars' weights from {origin}")
                # The starting weights may have a second pass that tuning has since turned off.
                own = {k: v for k, v in plan.weights.items() if k in run.voter.features}
                voting = replace(plan, weights=own | weights, functions={})
                weights, history = tune_votes(decoder, self.objective, voting, options, checkpoint)
            if plan.functions:
                logger.info(f"tuning {', '.join(plan.functions)}")
                own, history = tune_functions(
                    decoder, self.objective, replace(plan, weights=weights)
                )
                if best_iteration(history) is history[0]:
                    own = dict.fromkeys(own, 0.0)
                weights = weights | own
        metric, faults = self.objective.name, len(decoder.faults)
        ahead = decoder.named(untried[-1]) if untried else None
        return Tuned(plan.setting, weights, metric, history, len(items), faults, ahead)

    def add_second_pass(self, tuned: Tuned, mode: str, pop_limit: int) -> Tuned:
        """The result of `tune`, for a search with this mode and limit, and with a second pass.

        The mode mbr keeps its default weights, which saves the decodings that tuning them takes.
        Since it decodes anew in any case, it goes halfway to the untried weights. A mean of good
        weights has less of their accidents than either, and half a step seldom overshoots.
        """
        setting, weights = replace(tuned.setting, mode=mode), tuned.weights
        if mode == "mbr":
            if untried := tuned.untried:
                weights = {name: (weight + untried[name]) / 2 for name, weight in weights.items()}
            weights = with_consensus_weights(weights)
        plan = replace(self.plan, setting=setting, weights=weights, pop_limit=pop_limit)
        logger.info(f"tuning the second pass of {setting.name}")
        own, history = tune_second_pass(self._decoder, self.objective, plan)
        if best_iteration(history) is history[1]:
            weights = weights | own
        return replace(tuned, setting=setting, weights=weights, history=history)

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
            return self.resources.text.detokenize(split_words(line))
        return line

    def _identity(self, decoder: DevelopmentDecoder) -> str:
        """A digest of all that the iterations depend on. Their number may change."""
        config, folder = self.resources.config, self.resources.folder
        files = [folder / name for name in config.files]
        stamps = [(each.stat().st_size, each.stat().st_mtime_ns) for each in files if each.exists()]
        plan = replace(self.plan, weights_origin="", functions={})
        options = replace(self._options, iterations=0)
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
    on_next: Callable[[Vector], None] | None,
) -> tuple[dict[str, float], list[Iteration]]:
    weights, sums = decoder.vector(start), decoder.setting.mode == "mtd"
    prior = Prior(weights, decoder.features, decoder.setting.models)
    step = minimise_risk if options.optimiser == "risk" else optimise
    decode: Decode = decoder
    hooks: dict[str, Any] = {"optimiser": partial(step, prior=prior)}
    if options.line_search == "forest":
        forests = ForestSearch(decoder)
        decode, hooks = forests.decode, {"optimiser": forests.optimise}
    elif not sums:
        kept = KeptForests(decoder, step, prior)
        decode, hooks = kept.decode, {"optimiser": kept.optimise, "on_resumed": kept.note}
    history = run_mert(
        decode,
        objective,
        [weights * _VITERBI_SCALE, weights * _SUM_SCALE] if sums else [weights],
        iterations=options.iterations,
        seed=options.seed,
        threads=decoder.threads,
        scale_matters=sums,
        checkpoint=checkpoint,
        on_next=on_next,
        **hooks,
    )
    return decoder.named(best_iteration(history).weights), history


def _starting_plan(resources: Resources, options: Options, has_trees: bool) -> tuple[Plan, bool]:
    """The plan to start from, and whether its grammars' weights are still untuned.

    It never has the setting's own tuned weights, so that a repeated command gives the same result.
    """
    if options.weights is not None:
        return make_plan(resources, options, has_trees=has_trees), False
    plan = make_plan(resources, replace(options, weights={}), has_trees=has_trees)
    grammars = of_grammars(resources, plan.setting)
    if grammars != plan.setting and (tuned := grammars.find_tuned(resources.folder)):
        weights = {**resources.config.weights, **read_weights(tuned)}
        return replace(plan, weights=weights, weights_origin=str(tuned)), False
    tuned = replace(plan.setting, mode="mdd").weights_path(resources.folder)
    # A caller who names no mode wants the system tuned as a whole, which begins with mdd.
    if options.mode not in (None, "mdd") and tuned.exists():
        return replace(plan, weights=read_weights(tuned), weights_origin=str(tuned)), False
    if separate := separate_weights(resources, grammars):
        return replace(plan, weights=separate, weights_origin=ORIGIN), True
    untuned = replace(plan, weights=dict(resources.config.weights), weights_origin="[weights]")
    return untuned, bool(grammars.models)
