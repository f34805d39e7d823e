"""Scores of translations against references, and the paired bootstrap test (Koehn 2004)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, name_of, place
from jointdec.base.progress import progress_bar
from jointdec.evaluation.metrics import (
    DEFAULT_STEMMER,
    DEFAULT_TOKENIZER,
    METRICS,
    Metric,
    make_metric,
)
from jointdec.formats.test_sets import (
    Segment,
    Text,
    as_texts,
    pair_up,
    read_references,
    read_source,
    read_translations,
)

DEFAULT_RESAMPLES = 1000
DEFAULT_SEED = 12345  # sacrebleu's, so that the two draw the same samples
MAX_RESAMPLES = 1_000_000
MAX_TER_WORDS = 500  # the search for shifts takes minutes on longer segments


@dataclass(frozen=True)
class Score:
    """One metric's verdict on one output."""

    output: str
    metric: str
    score: float
    signature: str
    details: str
    interval: tuple[float, float] | None
    """The middle 95% of the resampled scores."""
    p_value: float | None
    """How often chance gives so large a difference from the first output, for which it is None."""


class _Output(NamedTuple):
    name: str
    path: StrPath
    segments: list[Segment]


def score(
    hypotheses: StrPath | Sequence[Text],
    refs: StrPath | Sequence[Text],
    *,
    source: StrPath | None = None,
    metrics: Sequence[str] = METRICS,
    lowercase: bool = False,
    tokenize: str = DEFAULT_TOKENIZER,
    stemmer: str = DEFAULT_STEMMER,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = DEFAULT_SEED,
) -> list[dict[str, Score]]:
    """Score each output, and test it against the first. Gives each one's scores by metric.

    `hypotheses` and `refs` are each a path, or a list whose items are paths or lists of
    sentences. `source` is a test set that gives the order of plain lines.
    """
    if not 0 <= resamples <= MAX_RESAMPLES:
        raise Error(f"resamples must be from 0 to {MAX_RESAMPLES:,}, not {resamples}")
    if seed < 0:
        raise Error(f"the seed must be 0 or more, not {seed}")
    names = [metrics] if isinstance(metrics, str) else list(dict.fromkeys(metrics))
    outputs, references = _read(as_texts(hypotheses, "output"), as_texts(refs, "reference"), source)
    if "ter" in names:
        _refuse_long_segments(outputs, references)
    chosen = {
        name: make_metric(name, references, lowercase=lowercase, tokenize=tokenize, stemmer=stemmer)
        for name in names
    }
    by_metric = {name: _compare(outputs, m, resamples, seed) for name, m in chosen.items()}
    return [{name: by_metric[name][n] for name in names} for n in range(len(outputs))]


def _read(
    hypotheses: Sequence[StrPath], refs: Sequence[StrPath], source: StrPath | None
) -> tuple[list[_Output], list[list[str]]]:
    outputs = []
    for path in hypotheses:
        systems = read_translations(path)
        for system, segments in systems.items():
            name = name_of(path) if len(systems) == 1 else f"{name_of(path)}:{system}"
            outputs.append(_Output(name, path, segments))
    if source is not None:
        order = _Output("", source, read_source(source))
    else:
        order = next((o for o in outputs if o.segments and o.segments[0].document), outputs[0])
    references = read_references(refs, order.segments, order.path)
    outputs = [
        o._replace(segments=pair_up(o.segments, o.path, order.segments, order.path))
        for o in outputs
    ]
    if not references:
        raise Error(f"{name_of(order.path)} is empty, so there is nothing to score")
    return outputs, references


def _refuse_long_segments(outputs: list[_Output], references: list[list[str]]) -> None:
    for output in outputs:
        for segment, texts in zip(output.segments, references, strict=True):
            if max(len(text.split()) for text in (segment.text, *texts)) > MAX_TER_WORDS:
                raise Error(
                    f"{place(output.path, segment.line)}: the segment or its reference is past "
                    f"TER's limit of {MAX_TER_WORDS} words; leave ter out of --metrics"
                )


def _compare(outputs: list[_Output], metric: Metric, resamples: int, seed: int) -> list[Score]:
    statistics = _statistics(outputs, metric)
    totals = statistics.sum(axis=1).tolist()
    values = [metric.score(total) for total in totals]
    samples = _resampled_scores(statistics, metric, resamples, seed)
    scores = []
    for n, output in enumerate(outputs):
        interval = p_value = None
        if resamples:
            ranked = np.sort(samples[n]).tolist()
            interval = (ranked[resamples // 40], ranked[-1 - resamples // 40])
        if resamples and n:
            # sacrebleu's test, but a tie counts as chance: by its count equal outputs differ.
            gaps = np.abs(samples[n] - samples[0])
            as_large = np.count_nonzero(gaps - gaps.mean() >= abs(values[n] - values[0]))
            p_value = (int(as_large) + 1) / (resamples + 1)
        details = metric.details(totals[n])
        scores.append(
            Score(
                output.name, metric.label, values[n], metric.signature, details, interval, p_value
            )
        )
    return scores


def _statistics(outputs: list[_Output], metric: Metric) -> NDArray[np.float64]:
    """Indexed by output, segment and statistic."""
    statistics_of = cache(metric.statistics)  # systems often agree on a segment
    rows = []
    with progress_bar(metric.label, len(outputs) * len(outputs[0].segments)) as advance:
        for output in outputs:
            for n, segment in enumerate(output.segments):
                rows.append(statistics_of(n, segment.text))
                advance(1)
    return np.array(rows, dtype=np.float64).reshape(len(outputs), -1, len(rows[0]))


def _resampled_scores(
    statistics: NDArray[np.float64], metric: Metric, resamples: int, seed: int
) -> NDArray[np.float64]:
    """Each output's score on each sample of the segments, drawn with replacement."""
    random = np.random.default_rng(seed)
    outputs, segments, _ = statistics.shape
    scores = np.empty((outputs, resamples))
    for sample in range(resamples):
        times_drawn = np.bincount(random.integers(segments, size=segments), minlength=segments)
        totals = np.einsum("s,osk->ok", times_drawn, statistics)
        scores[:, sample] = [metric.score(total) for total in totals.tolist()]
    return scores
