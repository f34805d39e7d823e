"""Which of a system's features take part in a run. One without a weight is not even loaded."""

from collections.abc import Iterable, Iterator

from jointdec import _core
from jointdec.store.features import is_sparse
from jointdec.store.resources import Resources
from jointdec.store.weights import Weights


def rule_features(resources: Resources, weights: Weights) -> list[tuple[str, _core.RuleFeature]]:
    return [
        (name, part)
        for name, feature in _weighted(resources, weights)
        if (part := feature.of_rules) and _has_weight(name, part.names, weights)
    ]


def make_reranker(resources: Resources, weights: Weights) -> _core.Reranker | None:
    """None if there is no second pass."""
    sparse = {name.partition(".")[0] for name in weights if is_sparse(name)}
    parts = [
        (name, part)
        for name, feature in _weighted(resources, weights)
        if (part := feature.of_translations)
        and (name in sparse or _has_weight(name, part.names, weights))
    ]
    return _core.Reranker(parts, dict(weights)) if parts else None


def translation_features(resources: Resources) -> list[tuple[str, _core.TranslationFeature]]:
    """All that could take part in a second pass."""
    parts = ((name, resources.feature(name).of_translations) for name in resources.config.features)
    return [(name, part) for name, part in parts if part]


def _weighted(resources: Resources, weights: Weights) -> Iterator[tuple[str, _core.Feature]]:
    owners = {name.partition(".")[0] for name in weights}
    return ((name, resources.feature(name)) for name in resources.config.features if name in owners)


def _has_weight(feature: str, values: Iterable[str], weights: Weights) -> bool:
    return any(f"{feature}.{value}" in weights for value in values)
