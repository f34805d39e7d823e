"""Tuning the features that rescore finished translations.

The search's weights stay as they are, since it cannot see these features. The lists are therefore
the same under all weights, and are decoded only once.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from jointdec import _core, _tuning
from jointdec.base.progress import progress_bar
from jointdec.decoding.features import translation_features
from jointdec.decoding.plan import Plan
from jointdec.decoding.rescoring import CANDIDATES
from jointdec.decoding.run import Run
from jointdec.results.translation import Translation
from jointdec.store.features import RERANK, is_sparse
from jointdec.tuning.chance import gain
from jointdec.tuning.decoding import DevelopmentDecoder, Sentence, SentenceWork
from jointdec.tuning.loop import Iteration
from jointdec.tuning.objective import Objective, Vector
from jointdec.tuning.sparse_lists import BLANK, SparseList, SparseTuner

logger = logging.getLogger("jointdec")

Found = tuple[dict[str, float], list[Iteration]]  # new weights; the iterations without and with

SECOND_PASS = "second pass"

# A feature costs time and space, so its gain must be above this many standard errors.
_LEAST_EVIDENCE = 0.5
_SPARSE_DIGITS = 4


def tune_second_pass(decoder: DevelopmentDecoder, objective: Objective, plan: Plan) -> Found:
    """Only features that gain on held-out halves of the development set get weights."""
    found_lists = decoder.run_on(plan, _lister, BLANK)
    lists = _gathered(found_lists, objective.prepare, len(decoder.sentences))
    tuner = SparseTuner(lists, objective, decoder.threads)
    owners = [name.partition(".")[0] for name in tuner.names]
    # The length and the language models have their say in any case, so that no feature gets the
    # credit for what they could do.
    chosen = [RERANK]
    best = tuner.held_out([owner in chosen for owner in owners])
    for name, _ in translation_features(decoder.resources):
        rows = tuner.held_out([owner in (*chosen, name) for owner in owners])
        found = gain(objective, best, rows)
        helps = found.value > _LEAST_EVIDENCE * found.error
        logger.info(
            f"feature {name}: {found.value:+.2f} ± {found.error:.2f} on held-out segments,"
            f" so it is {'on' if helps else 'off'}"
        )
        if helps:
            chosen, best = [*chosen, name], rows
    is_free = [owner in chosen and len(chosen) > 1 for owner in owners]
    vector = tuner.fit(is_free, tuner.segments)
    sparse = np.array(list(map(is_sparse, tuner.names)), bool)
    vector[sparse] = vector[sparse].round(_SPARSE_DIGITS)
    named = zip(tuner.names, vector.tolist(), is_free, strict=True)
    weights = {name: w for name, w, free in named if free and (w or not is_sparse(name))}
    return weights and weights | {f"{RERANK}.sparse": 1.0}, _history(tuner, vector, lists)


def tune_functions(decoder: DevelopmentDecoder, objective: Objective, plan: Plan) -> Found:
    """The weights of the plan's Python features."""
    names = list(plan.functions)
    unweighted = replace(plan, weights=plan.weights | dict.fromkeys(names, 0.0))

    def list_of(result: Translation | None) -> SparseList:
        if result is None:
            return BLANK
        texts, scores = zip(*((each.translation, each.score) for each in result.nbest), strict=True)
        rows = np.array([[each.features[name] for name in names] for each in result.nbest])
        return SparseList.of_rows(texts, scores, names, rows)

    with closing(decoder.translate(unweighted, CANDIDATES)) as results:
        lists = _gathered(map(list_of, results), objective.prepare_text, len(decoder.sentences))
    tuner = SparseTuner(lists, objective, decoder.threads)
    vector = tuner.fit([True] * len(tuner.names), tuner.segments)
    found = dict.fromkeys(names, 0.0) | dict(zip(tuner.names, vector.tolist(), strict=True))
    return found, _history(tuner, vector, lists)


def _lister(run: Run) -> SentenceWork[SparseList]:
    reranker = _core.Reranker(translation_features(run.resources), {})
    request = run.searcher.request(1, derivations=False, reranker=reranker)

    def work(sentence: Sentence, stop: _core.Stop) -> SparseList:
        decoder = run.searcher.decoder
        return SparseList(*_tuning.sparse_candidates(decoder, sentence.source(), request, stop))

    return work


def _gathered(
    lists: Iterable[SparseList], prepare: Callable[[str], str], total: int
) -> list[SparseList]:
    """Each list is prepared for the metric as it arrives, while other threads decode."""
    gathered = []
    with progress_bar(SECOND_PASS, total, step=SECOND_PASS) as advance:
        for each in lists:
            gathered.append(each._replace(translations=list(map(prepare, each.translations))))
            advance(1)
    return gathered


def _history(tuner: SparseTuner, weights: Vector, lists: Sequence[SparseList]) -> list[Iteration]:
    count = sum(len(each.translations) for each in lists)
    history = [
        Iteration.of(tuner.objective, w, tuner.winners(w), count) for w in (0 * weights, weights)
    ]
    before, after = (each.reported for each in history)
    logger.info(f"second pass: {tuner.objective.name} {after:.2f}, and {before:.2f} without it")
    return history
