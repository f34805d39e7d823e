"""Tuning a neural model's weights, with the grammars' score as one feature beside them.

The grammars' weights stay as they are. They steer a search that cannot see the network, and if
they were fitted beside the network's scores, that search would find worse candidates. The
candidates are therefore the same in all iterations, and are decoded only once.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from jointdec.decoding.plan import Plan
from jointdec.neural.settings import FEATURES
from jointdec.store.features import RERANK
from jointdec.store.weights import CONSENSUS_FEATURES, CONSENSUS_SCALE
from jointdec.tuning.checkpoint import Checkpoint
from jointdec.tuning.consensus import optimise_beside_score
from jointdec.tuning.decoding import DevelopmentDecoder
from jointdec.tuning.loop import Iteration, best_iteration, decode_all, run_mert
from jointdec.tuning.objective import Objective, Vector
from jointdec.tuning.options import TuningOptions
from jointdec.tuning.pool import Candidates

_WITHOUT_NETWORK = {"distance": -1e6}


def tune_votes(
    decoder: DevelopmentDecoder,
    objective: Objective,
    plan: Plan,
    options: TuningOptions,
    checkpoint: Checkpoint,
) -> tuple[dict[str, float], list[Iteration]]:
    """The best weights and all iterations. In the first iteration the grammars choose alone."""
    (model,) = decoder.resources.config.neural.keys() & plan.setting.models
    names = [f"{model}.{feature}" for feature in FEATURES]
    plan = replace(plan, weights=dict(zip(names, FEATURES.values(), strict=True)) | plan.weights)
    start = np.array([1.0, *(plan.weights[name] for name in names)])
    searched = decoder.vector(plan.weights)
    unsearched = {CONSENSUS_SCALE, *CONSENSUS_FEATURES, RERANK, *decoder.resources.config.features}

    # The name holds the grammars' weights, because a resumed run may have tuned them further, and
    # then the stored candidates no longer apply.
    part = checkpoint.part(f"votes-{hash(tuple(searched.tolist())):x}")
    if stored := part.load(0):
        lists = stored[1]
    else:
        lists = list(decode_all(lambda _: decoder.decode(plan), start, 0, len(decoder.sentences)))
        part.save(0, start, lists)

    def choose(vector: Vector) -> Iterator[Candidates]:
        for candidates in lists:
            texts, _, rows, _ = candidates.arrays(len(start))
            order = np.argsort(-(rows @ vector), kind="stable")
            yield Candidates([texts[index] for index in order], rows[order])

    history = run_mert(
        choose,
        objective,
        [np.array([1.0, *(_WITHOUT_NETWORK.get(feature, 0.0) for feature in FEATURES)]), start],
        iterations=options.iterations,
        seed=options.seed,
        threads=decoder.threads,
        optimiser=optimise_beside_score,
    )
    own = best_iteration(history).weights[1:].tolist()
    kept = {name: w for name, w in plan.weights.items() if name.partition(".")[0] in unsearched}
    return decoder.named(searched) | kept | dict(zip(names, own, strict=True)), history
