"""A translation with all that the page shows about it, as JSON."""

from typing import Any

from jointdec.results.derivation import Derivation, sum_by_name
from jointdec.results.translation import Translation
from jointdec.view.feature_meanings import OF_MODEL, OF_RUN


def explained(entry: Translation) -> dict[str, Any]:
    """A translation that no search made, such as a learnt one, has no rules and no reasons."""
    steps = list(filter(_is_shown, entry.derivation if entry._steps else ()))
    features = entry.explain().by_feature() if entry.features else {}
    return {
        "translation": entry.translation,
        "score": entry.score,
        "recalled": entry.recalled,
        "source_offsets": entry.source_offsets,
        "offsets": entry.offsets,
        "alignment": entry.alignment,
        "confidence": entry.confidence,
        "rules": list(map(_rule, sorted(steps, key=lambda step: step.span[0]))),
        # The models share most of their features, and one's loss is only another's gain.
        "reasons": sum_by_name((_meaning(name), score) for name, score in features.items()),
    }


def _is_shown(step: Derivation) -> bool:
    """A rule that only lays its gaps side by side, as the glue does, explains nothing."""
    return step.source != step.target or any(isinstance(part, str) for part in step.source)


def _rule(step: Derivation) -> dict[str, Any]:
    """Each side has words, and numbers for its gaps. `reads` has the source words' positions."""
    ends = [step.span[0], *(at for tail in step.tails for at in tail.span), step.span[1]]
    return {
        "kind": step.kind,
        "model": step.model,
        "reads": [at for own in map(range, ends[::2], ends[1::2]) for at in own],
        "source": step.source,
        "target": step.target,
    }


def _meaning(feature: str) -> str:
    return OF_RUN.get(feature) or OF_MODEL.get(feature.rpartition(".")[2], feature)
