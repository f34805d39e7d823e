"""Tuning a new system, and the choices that its development set settles."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from jointdec.base.errors import Error
from jointdec.decoding.options import DEFAULT_MODE, Options
from jointdec.store.config import Defaults, read_config, write_config
from jointdec.store.resources import Resources
from jointdec.store.weights import RESPELLING_FEATURES
from jointdec.training.building import Builder
from jointdec.training.design import Design
from jointdec.training.holding_out import TuningData, part_of
from jointdec.training.probing import probe, sample_of, translate, untuned_chrf
from jointdec.training.workspace import Workspace
from jointdec.tuning.api import store_tuned
from jointdec.tuning.development import DevelopmentSet
from jointdec.tuning.tuner import Keywords, Tuned, Tuner

# The default system has several models and short units, so its search is dear. Tuning first gets
# near with a narrow search, whose weights suit the full one too.
NARROW_TUNING: Keywords = {"pop_limit": 15, "nbest": 30, "iterations": 2}
# On a set with more words, the first step is reliable and each iteration is slow.
_MANY_WORDS = 25_000
# No later iteration could undo the accidents of a random line search, so that step takes none.
_ONE_STEP: Keywords = {"iterations": 1, "optimiser": "risk"}
# The system then decodes with this limit, so the second pass is tuned on the same lists.
_POP_LIMIT = 50
_SHARE_SEGMENTS = 80
_CLEAR_GAIN = 0.5  # in points of chrF

_log = logging.getLogger("jointdec")


@dataclass(frozen=True)
class Choice:
    tuned: Sequence[Tuned]  # one for each mode that was tried, beginning with mdd
    best: Tuned
    shares: dict[str, float]  # of the best one's output, by the model whose rules wrote it
    metric: str | None  # None unless `train` chose the metric and the mode

    def describe_shares(self) -> str:
        return ", ".join(f"{model} {share:.0%}" for model, share in self.shares.items())

    def store(self, system: Path) -> None:
        """Write the weights into the system, and make the best setting its default."""
        config = read_config(system)
        # Without its held-out pairs, a corpus may have had too few names to respell any in tuning.
        untuned = {name: w for name, w in config.weights.items() if name in RESPELLING_FEATURES}
        for each in self.tuned:
            is_shared = each is self.best and len(self.shares) > 1
            notes = [f"share of the output: {self.describe_shares()}"] if is_shared else []
            store_tuned(
                replace(each, weights=untuned | each.weights),
                each.setting.weights_path(system),
                notes,
            )
        if self.metric:
            setting = self.best.setting
            # A development set without trees leaves the tree models untuned.
            models = None if set(setting.models) == set(config.models) else setting.models
            changed = replace(
                config,
                # Other settings, such as one model alone, decode with these until they are tuned.
                weights={**config.weights, **self.tuned[0].weights},
                defaults=Defaults(models, setting.mode, pop_limit=_POP_LIMIT),
                tuning_metric=self.metric,
            )
            write_config(system, changed)


def narrow_tuning(development: DevelopmentSet) -> Keywords:
    words = sum(len(texts[0].split()) for texts in development.references.texts)
    return NARROW_TUNING | _ONE_STEP if words > _MANY_WORDS else NARROW_TUNING


def choose_pairs(builder: Builder, data: TuningData, workspace: Workspace) -> Builder:
    """The builder, told to prefer pairs like the development set if that translates better.

    Half of the set selects the pairs, and the other half judges the two systems.
    """
    if not builder.design.is_joint or data.is_held_out:
        return builder
    references = data.development.references.texts
    selecting = replace(builder, wanted=[texts[0] for texts in references[::2]])
    judging = part_of(data.development, range(1, len(references), 2))
    scores, workspace = [], data.workspace_in(workspace)
    for each in selecting, builder:
        build = each.build(workspace, data)
        if each is selecting and not (build.selection and judging.items):
            return builder
        scores.append(untuned_chrf(Resources(build.assemble(workspace)), judging, each.threads))
    _log.info("untuned chrF: %.2f with those pairs in one model only, and else %.2f", *scores)
    return selecting if scores[0] > scores[1] + _CLEAR_GAIN else builder


def tune_and_choose(
    system: Path, data: TuningData, design: Design, checkpoints: Path, *, seed: int, threads: int
) -> Choice:
    resources, development = Resources(system), data.development

    keywords: Keywords = {"mode": DEFAULT_MODE, "seed": seed}
    checker = Tuner(resources, development, **(keywords | NARROW_TUNING))
    if not data.is_held_out and (flaw := checker.find_flaw(threads)):
        raise Error(f"{flaw}; correct the set, and give the command again")
    if design.is_joint:
        weights, metric = probe(resources, development, threads)
        keywords |= {**narrow_tuning(development), "weights": weights, "metric": metric}

    tuner = Tuner(resources, development, **keywords)
    tuned = [tuner.tune(threads=threads, checkpoints=checkpoints, search_only=design.is_joint)]
    if design.is_joint:
        tuned.append(tuner.add_second_pass(tuned[0], "mbr", _POP_LIMIT))
        if resources.config.features and tuned[1].objective <= tuned[0].objective:
            tuned[0] = tuner.add_second_pass(tuned[0], DEFAULT_MODE, _POP_LIMIT)
    best = max(tuned, key=lambda each: each.objective)
    return Choice(
        tuned, best, _shares(resources, development, best, threads), keywords.get("metric")
    )


def _shares(
    resources: Resources, development: DevelopmentSet, tuned: Tuned, threads: int
) -> dict[str, float]:
    models = tuned.setting.models
    if len(models) == 1:
        return {models[0]: 1.0}
    mode, weights = tuned.setting.mode, tuned.weights
    options = Options(models=models, mode=mode, weights=weights, pop_limit=_POP_LIMIT)
    units = Counter(dict.fromkeys(models, 0))
    for found in translate(
        resources, sample_of(development, _SHARE_SEGMENTS), options, threads, "shares"
    ):
        units.update(dict(zip(found._names.models, found._words_by_origin, strict=False)))
    return {model: count / max(units.total(), 1) for model, count in units.items()}
