"""Weights for several models together, from those that were tuned for each alone."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from jointdec.store.features import RERANK
from jointdec.store.resources import Resources
from jointdec.store.weights import Setting, Weights, read_weights
from jointdec.tuning.chance import gain
from jointdec.tuning.loop import Iteration, best_iteration
from jointdec.tuning.objective import Objective

logger = logging.getLogger("jointdec")

ORIGIN = "the models' own tuned weights"
# Fitting some dozens of weights gains two or three standard errors on a development set even where
# cross-validation shows no gain on other text.
_CLEAR_ERRORS = 3


def separate_weights(resources: Resources, setting: Setting) -> dict[str, float] | None:
    """None unless the setting has several models, and each has tuned weights for mdd."""
    alone = [Setting((model,), setting.sharing, "mdd") for model in setting.models]
    paths = [each.weights_path(resources.folder) for each in alone]
    if len(paths) < 2 or not all(path.exists() for path in paths):
        return None
    return {**resources.config.weights, **merged(list(map(read_weights, paths)))}


def gains_clearly(objective: Objective, history: Sequence[Iteration]) -> bool:
    """Whether joint tuning beat the separate weights, which it began with, by more than chance."""
    found = gain(objective, history[0].statistics, best_iteration(history).statistics)
    if found.value > _CLEAR_ERRORS * found.error:
        return True
    logger.info(f"a gain of {found.value:.2f} ± {found.error:.2f} may be chance; keeping {ORIGIN}")
    return False


def merged(parts: Sequence[Weights]) -> dict[str, float]:
    """Each part is scaled to the first one's weight for the LMs. Shared features get their mean."""
    sizes = [abs(part.get("lm", 0.0)) + abs(part.get("class_lm", 0.0)) for part in parts]
    values = defaultdict[str, list[float]](list)
    for part, size in zip(parts, sizes, strict=True):
        for name, weight in part.items():
            # The sparse weights are scaled themselves, so the weight of their sum is not.
            is_scaled = all(sizes) and name != f"{RERANK}.sparse"
            values[name].append(weight * sizes[0] / size if is_scaled else weight)
    return {name: fmean(own) for name, own in values.items()}
