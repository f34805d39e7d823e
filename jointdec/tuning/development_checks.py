"""Whether a development set can give better weights than the system has.

A system does not keep its training text, so the evidence comes from translating a small sample.
"""

import warnings
from collections.abc import Sequence
from contextlib import closing
from itertools import compress

import numpy as np

from jointdec import _core, _tuning
from jointdec.base.errors import Error, JointdecWarning
from jointdec.decoding.dispatch import translate_all
from jointdec.decoding.run import Run
from jointdec.evaluation.normal_forms import warn_of_normal_forms
from jointdec.evaluation.slips import find_slips
from jointdec.formats.inputs import Input
from jointdec.store.resources import Resources
from jointdec.tuning.development import DevelopmentSet, source_text

_SAMPLE_SIZE = 60
_FEWEST_TO_JUDGE = 8
_CLEAR_LEAD = 8.0  # in points of chrF
_TOLERATED_SLIP = 0.1  # the share of the segments that may be out of step

# New text is seldom translated word for word as its reference has it, unless it is short or needs
# hardly any change. Most sentences of the training data are.
_LONG_SENTENCE_BYTES = 40
_NEAR_COPY = 50.0  # in points of chrF
_MEMORISED_SHARE = 0.25
_NEARLY_ALL = 0.9


def find_flaw(run: Run, development: DevelopmentSet, threads: int) -> str | None:
    """What makes the set unfit for tuning, if anything does. Lesser faults are warnings."""
    sources = list(map(source_text, development.items))
    references = development.references.texts
    targets = [texts[0] for texts in references]

    # The sample is from the end, because files that slip out of step usually stay so.
    sample = slice(-_SAMPLE_SIZE, None)
    translated = _translate(run, development.items[sample], threads)
    outputs = list(map(development.references.unescape, translated))
    warn_of_normal_forms(outputs, references[sample], "the system's output")
    if len(outputs) < _FEWEST_TO_JUDGE:
        return None
    forwards = _chrf(outputs, targets[sample])
    backwards = _translate(run, [Input(text) for text in targets[sample]], threads)
    if _is_clearly_higher(_chrf(backwards, sources[sample]), forwards):
        return "the development set's source and references seem to be swapped"

    total, names = len(sources), ("the development set's source", "its references")
    slips = find_slips(sources, targets)
    if sum(slip.last - slip.first + 1 for slip in slips) > _TOLERATED_SLIP * total:
        return slips[0].describe(*names, total)
    if slips:
        _warn(slips[0].describe(*names, total))
    elif offset := _best_offset(outputs, targets[sample], forwards):
        lines = f"{abs(offset)} line{'s' if abs(offset) > 1 else ''}"
        place = f"{lines} {'later' if offset > 0 else 'earlier'}"
        return f"{names[0]} and {names[1]} are out of step: each reference seems to stand {place}"
    _warn_if_memorised(run.resources, sources[sample], outputs, references[sample])
    return None


def _translate(run: Run, items: Sequence[Input], threads: int) -> list[str]:
    with closing(translate_all(run, items, threads, nbest=1, derivations=False)) as results:
        return ["" if isinstance(found, Error) else found.translation for _, found in results]


def _chrf(translations: Sequence[str], references: Sequence[str]) -> float:
    metric = _tuning.Metric.chrf
    rows = [
        _tuning.segment_statistics(metric, [reference], translation)
        for translation, reference in zip(translations, references, strict=True)
    ]
    return _tuning.reported_score(metric, np.sum(rows, axis=0))


def _is_clearly_higher(score: float, other: float) -> bool:
    """Near 100, where two sides differ only in spelling, halving the errors is enough."""
    return score > other + min(_CLEAR_LEAD, (100 - other) / 2)


def _best_offset(outputs: list[str], targets: list[str], in_step: float) -> int:
    """A set may be too small for `find_slips`, but its translations still show a slip."""
    scores = {k: _chrf(outputs, targets[k:] + targets[:k]) for k in (1, -1, 2, -2, 3, -3)}
    offset = max(scores, key=scores.__getitem__)
    return offset if _is_clearly_higher(scores[offset], in_step) else 0


def _warn_if_memorised(
    resources: Resources, sources: list[str], outputs: list[str], references: list[list[str]]
) -> None:
    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text.lower()))

    is_telling = [
        len(texts[0].encode()) >= _LONG_SENTENCE_BYTES and _chrf([source], texts[:1]) < _NEAR_COPY
        for source, texts in zip(sources, references, strict=True)
    ]
    pairs = list(compress(zip(outputs, references, strict=True), is_telling))
    exact = [output for output, texts in pairs if letters(output) in map(letters, texts)]
    # Simple text can be translated exactly even when it is new, but then the language model has
    # not seen all of it. A model that was made from other text cannot tell.
    if resources.lm and len(exact) < _NEARLY_ALL * len(pairs):
        exact = [t for t in exact if _has_seen(resources.lm, resources.text.target.tokenize(t))]
    if len(pairs) >= _FEWEST_TO_JUDGE and len(exact) > _MEMORISED_SHARE * len(pairs):
        _warn(
            f"the system already gives the exact reference for {len(exact)} of {len(pairs)} long"
            " sentences, so the development set seems to be part of the training data; weights"
            " that are tuned on it will translate new text worse"
        )


def _has_seen(lm: _core.LanguageModel, tokens: list[str]) -> bool:
    """Whether the model holds nearly all of the sentence's longest n-grams."""

    def score(words: list[str]) -> float:
        return lm.score(["<unk>", *words, "<unk>"])[0]  # Unknown words cut off all context.

    def holds(ngram: list[str]) -> bool:
        # Where the model backs off, an n-gram's score follows from those of its parts.
        from_parts = score(ngram[:-1]) + score(ngram[1:]) - score(ngram[1:-1])
        return abs(score(ngram) - from_parts) > 1e-3

    found = [holds(tokens[at : at + lm.order]) for at in range(len(tokens) - lm.order + 1)]
    return sum(found) >= _NEARLY_ALL * len(found)


def _warn(message: str) -> None:
    warnings.warn(message, JointdecWarning, stacklevel=5)
