"""Tuning a new system, and choosing the mode that it will decode with."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from jointdec.base.errors import Error
from jointdec.decoding.dispatch import translate_all
from jointdec.decoding.options import DEFAULT_MODE, Options
from jointdec.decoding.plan import make_plan
from jointdec.decoding.run import Run
from jointdec.store.config import Defaults, read_config, write_config
from jointdec.store.resources import Resources
from jointdec.training.design import Design
from jointdec.training.holding_out import TuningData
from jointdec.tuning.api import store_tuned
from jointdec.tuning.development import DevelopmentSet
from jointdec.tuning.tuner import Keywords, Tuned, Tuner

# The default system has several models and short units, so its search is dear. Tuning first gets
# near with a narrow search, whose weights suit the full one too.
_NARROW: Keywords = {"pop_limit": 30, "nbest": 50, "iterations": 6}
_FULL: Keywords = {"nbest": 30, "iterations": 2}
_OTHER_MODES = ("mbr",)
_SURVEYED_SEGMENTS = 200


@dataclass(frozen=True)
class Choice:
    tuned: Sequence[Tuned]  # one for each mode that was tried
    best: Tuned
    shares: dict[str, float]  # of the best one's output, by the model whose rules wrote it

    def describe_shares(self) -> str:
        return ", ".join(f"{model} {share:.0%}" for model, share in self.shares.items())

    def store(self, system: Path) -> None:
        """Write the weights into the system, and make the best mode its default."""
        for each in self.tuned:
            is_shared = each is self.best and len(self.shares) > 1
            notes = [f"share of the output: {self.describe_shares()}"] if is_shared else []
            store_tuned(each, each.setting.weights_path(system), notes)
        if (mode := self.best.setting.mode) != DEFAULT_MODE:
            write_config(system, replace(read_config(system), defaults=Defaults(mode=mode)))


def tune_and_choose(
    system: Path, data: TuningData, design: Design, checkpoints: Path, *, seed: int, threads: int
) -> Choice:
    resources, development = Resources(system), data.development

    def tuner(mode: str, keywords: Keywords) -> Tuner:
        chosen: Keywords = {**keywords, "mode": mode, "seed": seed}
        return Tuner(resources, development, **chosen)

    first = tuner(DEFAULT_MODE, _NARROW if design.is_automatic else {})
    if not data.is_held_out and (flaw := first.find_flaw(threads)):
        raise Error(f"{flaw}; correct the set, and give the command again")
    tuned = [first.tune(threads=threads, checkpoints=checkpoints)]
    if design.is_automatic and not design.is_spelling:
        for mode in _OTHER_MODES:
            other = tuner(mode, {**_FULL, "weights": tuned[0].weights})
            tuned.append(other.tune(threads=threads, checkpoints=checkpoints))
    best = max(tuned, key=lambda each: each.objective)
    return Choice(tuned, best, _shares(resources, development, best, threads))


def _shares(
    resources: Resources, development: DevelopmentSet, tuned: Tuned, threads: int
) -> dict[str, float]:
    models = tuned.setting.models
    if len(models) == 1:
        return {models[0]: 1.0}
    options = Options(models=models, mode=tuned.setting.mode, weights=tuned.weights)
    run = Run(resources, make_plan(resources, options, has_trees=development.has_trees))
    items = development.items[:: len(development.items) // _SURVEYED_SEGMENTS + 1]
    units = Counter(dict.fromkeys(models, 0))
    with closing(translate_all(run, items, threads, nbest=1, derivations=True)) as results:
        for _, result in results:
            for step in () if isinstance(result, Error) else result.derivation:
                if step.model:
                    units[step.model] += sum(isinstance(part, str) for part in step.target)
    return {model: count / max(units.total(), 1) for model, count in units.items()}
