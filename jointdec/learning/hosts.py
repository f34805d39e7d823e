"""Which of a run's models take the learnt rules as their own, and with which weights."""

from collections.abc import Collection, Mapping

from jointdec.store.config import ModelConfig
from jointdec.store.weights import Weights

LEARNT_FEATURE = "learnt"
_PREFERRED_KINDS = ("hiero", "phrase", "s2t", "t2s", "t2t")
# In proportion to the language models' weights. Only the first is used beside a trained model,
# whose own weights suit the other features. An imported table has features of its own instead.
WEIGHTS = {
    LEARNT_FEATURE: 25.0,
    "pef": 0.4,
    "pfe": 0.2,
    "lexef": 0.1,
    "lexfe": 0.2,
    "deleted": -0.4,
}


def guide_among(models: Mapping[str, ModelConfig]) -> str:
    """The model whose rules are most like the learnt ones."""
    return min(models, key=lambda name: (_PREFERRED_KINDS.index(models[name].kind), name))


def hosts_among(models: Mapping[str, ModelConfig], sharing: str) -> list[str]:
    """One for each group of models that share their hyperedges."""
    if sharing == "node":
        return list(models)
    groups = [
        {name: model for name, model in models.items() if model.builds_tree == builds_tree}
        for builds_tree in (False, True)
    ]
    return [guide_among(group) for group in groups if group]


def weights_for(host: str, own_features: Collection[str], weights: Weights) -> dict[str, float]:
    """For the features of learnt rules that the host's table lacks, unless `weights` has them."""
    scale = abs(weights.get("lm", 1.0) + weights.get("class_lm", 0.0))
    lacking = {f"{host}.{name}": w for name, w in WEIGHTS.items() if name not in own_features}
    return {name: weights.get(name, scale * weight) for name, weight in lacking.items()}
