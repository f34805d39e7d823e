"""A quick look at an untuned system's output, on a sample of the development set.

It settles two things that tuning is slow or unable to find: about how long the output should be,
and whether BLEU can guide the search at all.
"""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from jointdec.base.errors import Error
from jointdec.decoding.dispatch import translate_all
from jointdec.decoding.options import Options
from jointdec.decoding.plan import make_plan
from jointdec.decoding.run import Run
from jointdec.evaluation.scoring import score
from jointdec.results.translation import Translation, unscored
from jointdec.store.resources import Resources
from jointdec.tuning.development import DevelopmentSet

_SAMPLE_SEGMENTS = 150
_POP_LIMIT = 10
_FIRST_STEP, _LONGEST_STEP = 0.25, 1.0  # of the weight `words`
_NEAR_ENOUGH = 0.02  # as a share of the references' length
# Below this BLEU so few 4-grams match that tuning would fit their accidents. chrF still has signal.
_LEAST_BLEU = 6.0


class Probe(NamedTuple):
    weights: dict[str, float]
    metric: str


def sample_of(development: DevelopmentSet) -> range:
    return range(0, len(development.items), len(development.items) // _SAMPLE_SEGMENTS + 1)


def translate_sample(
    resources: Resources, development: DevelopmentSet, options: Options, threads: int
) -> list[Translation]:
    """A segment with a fault is blank. Tuning reports it."""
    run = Run(resources, make_plan(resources, options, has_trees=development.has_trees))
    items = [development.items[at] for at in sample_of(development)]
    with closing(translate_all(run, items, threads, nbest=1, derivations=False)) as results:
        return [unscored("") if isinstance(found, Error) else found for _, found in results]


def probe(resources: Resources, development: DevelopmentSet, threads: int) -> Probe:
    """The starting weights, with a `words` that gives the references' length, and a metric."""
    weights = dict(resources.config.weights)
    references = [development.references.texts[at][0] for at in sample_of(development)]
    wanted = sum(len(resources.text.target.tokenize(text)) for text in references) or 1

    def translate(words: float) -> Sequence[Translation]:
        options = Options(weights=weights | {"words": words}, mode="mdd", pop_limit=_POP_LIMIT)
        return translate_sample(resources, development, options, threads)

    def excess(outputs: Sequence[Translation]) -> float:
        return sum(len(output.units) for output in outputs) / wanted - 1

    outputs = translate(weights["words"])
    if abs(first := excess(outputs)) > _NEAR_ENOUGH:
        step = -_FIRST_STEP if first > 0 else _FIRST_STEP
        outputs = translate(weights["words"] + step)
        # The length is nearly linear in the weight, so one step of the secant method is enough.
        if (slope := (excess(outputs) - first) / step) > 0:
            weights["words"] += max(-_LONGEST_STEP, min(-first / slope, _LONGEST_STEP))
    texts = [output.translation for output in outputs]
    bleu = score([texts], [references], metrics=["bleu"], resamples=0)[0]["bleu"].score
    return Probe(weights, "bleu" if bleu >= _LEAST_BLEU else "chrf")
