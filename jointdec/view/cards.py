"""The nodes of a forest's picture: a card for each span, with a row for each translation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from jointdec.view.cells import Span
from jointdec.view.survey import Entry, Survey

_ROWS, _WORDS = 3, 7


@dataclass(frozen=True)
class Row:
    text: str
    models: Sequence[str]  # that reach it
    behind: str  # how far its best whole derivation's score is from the first translation's
    chosen: bool


@dataclass(frozen=True)
class Card:
    title: str
    rows: list[Row]


def cards(survey: Survey) -> dict[Span, Card]:
    """A card for each span in the picture, narrow spans first."""
    first, whole = survey.entries[0], (0, len(survey.source))
    best = first.derivation.score
    # The top step of each span. Steps that only pass on the words of their one gap are left out.
    steps = {
        step.span: step
        for step in reversed(list(first.derivation))
        if step.model and not step.target == step.source == (0,)
    }
    made = {}
    spans = {edge.head for edge in survey.hyperedges} | {whole}
    for span in sorted(spans, key=lambda span: (span[1] - span[0], span)):
        options: list[tuple[Sequence[str], Sequence[str], float]] = []
        if span == whole:
            score = first.translation.score
            for entry in survey.entries[: survey.listed]:
                translation = entry.translation
                options.append((translation.words, _top_models(entry), translation.score - score))
        else:
            if step := steps.get(span):
                options.append((step.words, first.shared.get(step, [step.model or ""]), 0))
            for each in survey.cells[span].alternatives if span in survey.cells else ():
                if not (step and each.words == step.words):
                    options.append((each.words, each.models, each.score - best))
        most, rows = len(options[0][0]) + _WORDS if span == whole else _WORDS, list[Row]()
        for words, models, behind in options[:_ROWS]:
            text = _shortened(_differing(words, options[0][0]) if rows else words, most)
            chosen = not rows and (span in steps or span == whole)
            number = "" if chosen else f"{behind:+z.2f}".replace("-", "−")
            rows.append(Row(text or "∅", models, number, chosen))
        source = _shortened(survey.source[span[0] : span[1]], most)
        made[span] = Card(f"{span[0]}–{span[1]} {source}", rows)
    return made


def _top_models(entry: Entry) -> list[str]:
    """The models known to reach a whole translation alone or by its top rule."""
    models = {group for group in entry.posteriors if "+" not in group}
    for step in entry.derivation:
        if step.model and step.span == entry.derivation.span and step.target != (0,):
            return sorted({*models, *entry.shared.get(step, [step.model])})
    return sorted(models)


def _differing(words: Sequence[str], other: Sequence[str]) -> list[str]:
    """A long translation, less what it has in common with another at either end."""

    def common(these: Sequence[str], those: Sequence[str]) -> int:
        pairs = zip(these, those, strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    if len(words) <= _WORDS:
        return list(words)
    same = common(words, other)
    begin = max(same - 1, 0)
    end = len(words) - max(common(words[same:][::-1], other[same:][::-1]) - 1, 0)
    return ["…"] * (begin > 0) + list(words[begin:end]) + ["…"] * (end < len(words))


def _shortened(words: Sequence[str], most: int) -> str:
    half = most // 2
    return " ".join(words if len(words) <= most else [*words[:half], "…", *words[-half:]])
