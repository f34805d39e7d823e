"""Scores of translations against references, and the paired bootstrap test (Koehn 2004)."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jointdec.base.errors import Error, JointdecWarning, LimitError
from jointdec.base.paths import StrPath, name_of, place
from jointdec.base.progress import progress_bar
from jointdec.evaluation.languages import choose_stemmer, choose_tokenizer, lacks_spaces
from jointdec.evaluation.metrics import DEFAULT_METRICS, Metric, make_metric
from jointdec.evaluation.normal_forms import warn_of_normal_forms
from jointdec.formats.encodings import encoded
from jointdec.formats.languages import known_language
from jointdec.formats.pairing import pair_up, without_blank_end
from jointdec.formats.references import References, read_references
from jointdec.formats.sgml import Segment
from jointdec.formats.test_sets import Text, as_texts, read_source, read_translations

DEFAULT_RESAMPLES = 1000
DEFAULT_SEED = 12345  # sacrebleu's, so that the two draw the same samples
MAX_RESAMPLES = 1_000_000
MAX_TER_WORDS = 500  # the search for shifts takes minutes on longer segments
MAX_CER_CHARACTERS = 100_000  # the time for an edit distance grows with the square of the length


@dataclass(frozen=True)
class Score:
    """One metric's score for one output.

    Attributes:
        output: The name of the output's file, with `:SYSTEM` if the file holds several.
        metric: The metric's printed name.
        score: Its value, in percent.
        signature: The settings that the value depends on.
        details: Text for people, such as BLEU's precisions and lengths.
        interval: The middle 95% of the resampled scores, or None without resampling.
        p_value: How often chance gives so large a difference from the first output. It is None for
            that output, and without resampling.
    """

    output: str
    metric: str
    score: float
    signature: str
    details: str
    interval: tuple[float, float] | None
    p_value: float | None


class _Output(NamedTuple):
    name: str
    path: StrPath
    segments: list[Segment]


def score(
    hypotheses: StrPath | Sequence[Text],
    refs: StrPath | Sequence[Text],
    *,
    source: StrPath | None = None,
    metrics: Sequence[str] = DEFAULT_METRICS,
    target_lang: str | None = None,
    encoding: str | None = None,
    lowercase: bool = False,
    tokenize: str | None = None,
    stemmer: str | None = None,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = DEFAULT_SEED,
) -> list[dict[str, Score]]:
    """Score each output against the references, and test whether it differs from the first.

    Args:
        hypotheses: The translations: a path, or a list with a path or a list of sentences for each
            output. A marked-up file with several systems gives an output for each.
        refs: The references, given in the same way. Segments for which a test set has no reference
            are skipped, and a blank among several references does not count as one.
        source: The source test set, which gives plain lines their order and ids.
        metrics: Names among `bleu`, `chrf`, `ter`, `meteor`, `accuracy` (the share of exact lines)
            and `cer` (the character error rate). Lower is better for `ter` and `cer`.
        target_lang: The language of the translations, such as `de`. It chooses the tokeniser, the
            stemmer, and the references if they are in several languages. By default it is the
            language that the markup of the files gives.
        encoding: The encoding of the files, such as `cp1252`. By default it is UTF-8, or the one
            that an XML file declares.
        lowercase: Whether to ignore case. TER and METEOR always do.
        tokenize: The name of sacrebleu's tokeniser, for BLEU and METEOR. By default it is `zh` for
            Chinese, `char` for single words and other text without spaces, and else `13a`.
        stemmer: The name of nltk's stemmer for METEOR, or `none`. By default it is that of the
            target language, or of English if the language is not known.
        resamples: How many bootstrap samples to draw. With 0 there are no intervals or p-values.
        seed: The seed of those draws.

    Returns:
        For each output, its scores by the names in `metrics`.
    """
    if not 0 <= resamples <= MAX_RESAMPLES:
        raise Error(f"resamples must be from 0 to {MAX_RESAMPLES:,}, not {resamples}")
    if seed < 0:
        raise Error(f"the seed must be 0 or more, not {seed}")
    names = [metrics] if isinstance(metrics, str) else list(dict.fromkeys(metrics))
    hypotheses, refs = encoded(hypotheses, encoding), encoded(refs, encoding)
    source = encoded(source, encoding)
    outputs, found = _read(
        as_texts(hypotheses, "output"), as_texts(refs, "reference"), source, target_lang
    )
    outputs, references = _comparable(outputs, found)
    _refuse_long_segments(outputs, references, names)
    tokenize = tokenize or choose_tokenizer(found.language, references)
    if tokenize == "13a" and {"bleu", "meteor"} & {*names}:
        _warn_of_missing_spaces(outputs)
    stemmer = stemmer or choose_stemmer(found.language)
    chosen = {
        name: make_metric(name, references, lowercase=lowercase, tokenize=tokenize, stemmer=stemmer)
        for name in names
    }
    by_metric = {name: _compare(outputs, m, resamples, seed) for name, m in chosen.items()}
    return [{name: by_metric[name][n] for name in names} for n in range(len(outputs))]


def _read(
    hypotheses: Sequence[StrPath],
    refs: Sequence[StrPath],
    source: StrPath | None,
    language: str | None,
) -> tuple[list[_Output], References]:
    outputs = []
    for path in hypotheses:
        systems = read_translations(path, language)
        for system, segments in systems.items():
            name = name_of(path) if len(systems) == 1 else f"{name_of(path)}:{system}"
            outputs.append(_Output(name, path, segments))
    if source is not None:
        order = _Output("", source, read_source(source))
    else:
        order = next((o for o in outputs if o.segments and o.segments[0].document), outputs[0])
    model = without_blank_end(order.segments, (output.segments for output in outputs))
    references = read_references(refs, model, order.path, language or _language(outputs))
    model = model[: len(references.texts)]
    outputs = [o._replace(segments=pair_up(o.segments, o.path, model, order.path)) for o in outputs]
    if not references.texts:
        raise Error(f"{name_of(order.path)} is empty, so there is nothing to score")
    return outputs, references


def _language(outputs: list[_Output]) -> str | None:
    """The target language that the first marked-up output gives."""
    documents = (segment.document for output in outputs for segment in output.segments[:1])
    names = (known_language(each.attributes.get("trglang")) for each in documents if each)
    return next(filter(None, names), None)


def _comparable(outputs: list[_Output], found: References) -> tuple[list[_Output], list[list[str]]]:
    """The segments that have references, with the translations spelled as those are."""
    references = found.without_gaps().texts
    kept = []
    for output in outputs:
        segments = compress(output.segments, found.texts)
        unescaped = [each._replace(text=found.unescape(each.text)) for each in segments]
        warn_of_normal_forms([each.text for each in unescaped], references, output.name)
        kept.append(output._replace(segments=unescaped))
    return kept, references


def _warn_of_missing_spaces(outputs: list[_Output]) -> None:
    for output in outputs:
        if lacks_spaces([[segment.text] for segment in output.segments]):
            message = (
                f"{output.name} has no spaces between its words, so the tokeniser 13a matches next"
                " to nothing; give --tokenize zh or --tokenize char"
            )
            warnings.warn(message, JointdecWarning, stacklevel=3)


def _refuse_long_segments(
    outputs: list[_Output], references: list[list[str]], metrics: Sequence[str]
) -> None:
    limits = {"cer": (MAX_CER_CHARACTERS, "characters")}
    if "ter" in metrics:
        limits["ter"] = (MAX_TER_WORDS, "characters" if lacks_spaces(references) else "words")
    for metric in filter(limits.__contains__, metrics):
        limit, unit = limits[metric]
        for output in outputs:
            for segment, own in zip(output.segments, references, strict=True):
                texts = (segment.text, *own)
                if max(len(text.split() if unit == "words" else text) for text in texts) > limit:
                    raise LimitError(
                        f"{place(output.path, segment.line)}: the segment or its reference is past"
                        f" {metric.upper()}'s limit of {limit:,} {unit}",
                        f"leave {metric} out of --metrics",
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
            # This is sacrebleu's test, except that a tie counts as chance. Otherwise two equal
            # outputs would differ significantly.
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
    """An array that is indexed by output, segment and statistic."""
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
