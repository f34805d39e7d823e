"""Tuning the mode mbr (Kumar et al. 2009).

The models' weights stay as they are, since the posteriors depend on them. MERT sees a derivation's
score as one feature, beside those of the consensus.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from jointdec.store.consensus import consensus_weights, with_consensus_weights
from jointdec.store.weights import CONSENSUS_FEATURES, CONSENSUS_SCALE, Weights
from jointdec.tuning.checkpoint import Checkpoint
from jointdec.tuning.decoding import DevelopmentDecoder
from jointdec.tuning.loop import Iteration, best_iteration, run_mert
from jointdec.tuning.objective import Objective, Vector
from jointdec.tuning.optimiser import optimise
from jointdec.tuning.options import TuningOptions

# Decoding fixes the score's weight at 1, so the other weights are divided by the one that the
# optimiser gave it. This floor keeps that divisor positive.
_LEAST_SHARE = 1e-3


def tune_consensus(
    decoder: DevelopmentDecoder,
    objective: Objective,
    weights: Weights,
    options: TuningOptions,
    checkpoint: Checkpoint,
) -> tuple[dict[str, float], list[Iteration]]:
    """The best weights and all iterations. The first iteration has no consensus, so it is mdd."""
    plan = decoder.plan(decoder.vector(weights))
    own = {
        name: weights[name] for name in (CONSENSUS_SCALE, *CONSENSUS_FEATURES) if name in weights
    }
    fixed = with_consensus_weights(plan.weights | own)

    def named(vector: Vector) -> dict[str, float]:
        return fixed | dict(zip(CONSENSUS_FEATURES, vector[1:].tolist(), strict=True))

    start = np.array([1.0, *consensus_weights(fixed)[1]])
    history = run_mert(
        lambda vector: decoder.decode(replace(plan, weights=named(vector))),
        objective,
        [np.eye(len(start))[0], start],
        iterations=options.iterations,
        seed=options.seed,
        threads=decoder.threads,
        checkpoint=checkpoint,
        optimiser=optimise_beside_score,
    )
    return named(best_iteration(history).weights), history


def optimise_beside_score(*arguments: Any, **options: Any) -> Vector:
    """`optimise`, for a vector whose first feature is a model score that keeps the weight 1."""
    weights = optimise(*arguments, **options)
    return np.array([1.0, *weights[1:] / max(weights[0], _LEAST_SHARE)])
