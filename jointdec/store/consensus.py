"""The weights of consensus decoding."""

from jointdec.base.errors import Error
from jointdec.store.weights import CONSENSUS_FEATURES, CONSENSUS_SCALE, Weights

# The size of tuned weights means nothing, so these defaults take the LMs' weight as the unit.
_SCALE = 2.0
_DEFAULTS = (0.0, -0.5, 0.5, 0.2, 0.0)  # near what tuning finds on Multi30K and the Bible


def default_scale(weights: Weights) -> float:
    """What turns scores into log probabilities of about the right sharpness."""
    return 1 / _unit(weights)


def with_consensus_weights(weights: Weights) -> dict[str, float]:
    """Weights that were not tuned for consensus decoding get its defaults."""
    completed = {CONSENSUS_SCALE: _SCALE / _unit(weights), **weights}
    if completed[CONSENSUS_SCALE] < 0:
        raise Error(f"the weight {CONSENSUS_SCALE} must not be negative")
    if weights.keys().isdisjoint(CONSENSUS_FEATURES):
        defaults = [value * _unit(weights) for value in _DEFAULTS]
        completed.update(zip(CONSENSUS_FEATURES, defaults, strict=True))
    return completed


def consensus_weights(weights: Weights) -> tuple[float, list[float]]:
    """The scale, and the weights of CONSENSUS_FEATURES."""
    return weights.get(CONSENSUS_SCALE, 0.0), [
        weights.get(name, 0.0) for name in CONSENSUS_FEATURES
    ]


def _unit(weights: Weights) -> float:
    size = abs(weights.get("lm", 0.0)) + abs(weights.get("class_lm", 0.0))
    return size if size > 1e-20 else 1.0
