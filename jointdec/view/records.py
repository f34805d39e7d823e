"""A survey as JSON, for other programs and for the page."""

from math import inf
from typing import Any, TypeAlias

from jointdec.base.errors import Error
from jointdec.formats.json_lines import json_line
from jointdec.view.cells import Alternative
from jointdec.view.survey import Entry, Survey

FORMAT = 1

Record: TypeAlias = dict[str, Any]


def sentence_json(id: int, survey: Survey | Error) -> str:
    record = {"error": str(survey)} if isinstance(survey, Error) else _sentence(survey)
    # Without "<", the text can stand in a <script>.
    return json_line({"id": id, **record}, compact=True).replace("<", "\\u003c")


def _sentence(survey: Survey) -> Record:
    entries = [_entry(entry) for entry in survey.entries]
    return {
        "source": survey.source,
        "tree": survey.tree,
        "models": survey.models,
        "weights": survey.weights,
        "scale": survey.scale,
        "size": survey.size,
        "nbest": entries[: survey.listed],
        "forced": [
            {"translation": each.translation, "words": each.words, "score": None}
            if each.score == -inf
            else entries[[entry.translation.units for entry in survey.entries].index(each.units)]
            for each in survey.given
        ],
        "spans": [
            {
                "span": cell.span,
                "posteriors": _rounded(cell.posteriors),
                "alternatives": [_alternative(each) for each in cell.alternatives],
            }
            for cell in survey.cells.values()
        ],
        "edges": [vars(edge) for edge in survey.hyperedges],
    }


def _entry(entry: Entry) -> Record:
    translation = entry.translation
    numbers = {step: number for number, step in enumerate(entry.derivation)}
    return {
        "translation": translation.translation,
        "words": translation.words,
        "score": translation.score,
        "features": translation.features,
        "parts": translation.explain().by_feature(),
        "alignment": entry.derivation.alignment,
        "derivations": entry.derivation_count,
        "posteriors": entry.posteriors,
        "steps": [
            {
                "span": step.span,
                "kind": step.kind,
                "model": step.model,
                "label": step.label,
                "rule": step.rule,
                "tails": [numbers[tail] for tail in step.tails],
                "words": step.words,
                "shared": entry.shared.get(step, []),
                "score": step.rule_score,
                "features": _rounded(step.rule_features),
            }
            for step in numbers
        ],
    }


def _alternative(alternative: Alternative) -> Record:
    return {**vars(alternative), "features": _rounded(alternative.features)}


def _rounded(values: dict[str, float]) -> dict[str, float]:
    """Tables hold floats, so further digits would only fill the page."""
    return {name: float(f"{value:.7g}") for name, value in values.items() if abs(value) > 1e-12}
