"""A quick look at an untuned system's output, on a sample of the development set.

It settles two things that tuning is slow or unable to find: about how long the output should be,
and whether BLEU can guide the search at all.
"""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from jointdec.base.errors import Error
from jointdec.base.progress import progress_bar
from jointdec.decoding.dispatch import translate_all
from jointdec.decoding.options import Options
from jointdec.decoding.plan import make_plan
from jointdec.decoding.run import Run
from jointdec.evaluation.scoring import score
from jointdec.results.translation import Translation, unscored
from jointdec.store.resources import Resources
from jointdec.training.holding_out import part_of
from jointdec.tuning.development import DevelopmentSet
from jointdec.tuning.length import secant_step

_SAMPLE_SEGMENTS, _JUDGING_SEGMENTS = 150, 500
_POP_LIMIT = 10
_FIRST_STEP, _LONGEST_STEP = 0.25, 1.0  # of the weight `words`
_NEAR_ENOUGH = 0.02  # as a share of the references' length
# Below this BLEU so few 4-grams match that tuning would fit their accidents. chrF still has signal.
_LEAST_BLEU = 6.0


class Probe(NamedTuple):
    weights: dict[str, float]
    metric: str


def sample_of(development: DevelopmentSet, size: int = _SAMPLE_SEGMENTS) -> DevelopmentSet:
    count = len(development.items)
    return part_of(development, range(0, count, count // size + 1))


def translate(
    resources: Resources,
    sample: DevelopmentSet,
    options: Options,
    threads: int,
    step: str = "trial",
) -> list[Translation]:
    """A segment with a fault is blank. Tuning reports it."""
    run = Run(resources, make_plan(resources, options, has_trees=sample.has_trees))
    results = translate_all(run, sample.items, threads, nbest=1, derivations=False)
    translations = []
    with closing(results), progress_bar(step, len(sample.items), step=step) as advance:
        for _, found in results:
            translations.append(unscored("") if isinstance(found, Error) else found)
            advance(1)
    return translations


def untuned_chrf(resources: Resources, development: DevelopmentSet, threads: int) -> float:
    """With output of the right length, since chrF favours a longer one."""
    weights = probe(resources, development, threads).weights
    sample = sample_of(development, _JUDGING_SEGMENTS)
    options = Options(weights=weights, mode="mdd", pop_limit=_POP_LIMIT)
    return _score("chrf", translate(resources, sample, options, threads), sample)


def probe(resources: Resources, development: DevelopmentSet, threads: int) -> Probe:
    """The starting weights, with a `words` that gives the references' length, and a metric."""
    weights = dict(resources.config.weights)
    sample, side = sample_of(development), resources.text.target
    wanted = sum(len(side.tokenize(texts[0])) for texts in sample.references.texts) or 1

    outputs: list[Translation] = []

    def excess(change: float) -> float:
        changed = weights | {"words": weights["words"] + change}
        options = Options(weights=changed, mode="mdd", pop_limit=_POP_LIMIT)
        outputs[:] = translate(resources, sample, options, threads)
        return sum(len(output.units) for output in outputs) / wanted - 1

    weights["words"] += secant_step(excess, _NEAR_ENOUGH, _FIRST_STEP, _LONGEST_STEP)
    return Probe(weights, "bleu" if _score("bleu", outputs, sample) >= _LEAST_BLEU else "chrf")


def _score(metric: str, outputs: Sequence[Translation], sample: DevelopmentSet) -> float:
    texts = [output.translation for output in outputs]
    references = [texts[0] for texts in sample.references.texts]
    return score([texts], [references], metrics=[metric], resamples=0)[0][metric].score
