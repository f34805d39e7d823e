"""Decoding a development set into candidates, again and again with new weights."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from jointdec import _core, _tuning
from jointdec.base.errors import Error
from jointdec.decoding.dispatch import translate_all
from jointdec.decoding.plan import Plan
from jointdec.decoding.run import Run
from jointdec.decoding.sources import Constraints, constraints_of, make_source
from jointdec.decoding.threads import map_batches_in_order, map_in_order
from jointdec.formats.inputs import Input
from jointdec.results.translation import Translation
from jointdec.store.consensus import consensus_weights
from jointdec.store.weights import Weights
from jointdec.tuning.objective import Vector
from jointdec.tuning.pool import Candidates

if TYPE_CHECKING:
    from jointdec.decoding.cluster import Cluster

logger = logging.getLogger("jointdec")

NOTHING = Candidates([], [])
_NO_CONSTRAINTS = Constraints()


@dataclass(frozen=True)
class Sentence:
    """An input that is tokenised and parsed once for all iterations. It can be pickled."""

    number: int
    words: list[str]
    tree: str | None
    constraints: Constraints = _NO_CONSTRAINTS

    def source(self) -> _core.Source:
        return make_source(
            self.words, _core.Tree(self.tree) if self.tree else None, self.constraints
        )


def find_candidates(
    run: Run, nbest: int, sentence: Sentence, stop: _core.Stop, edges_per_word: int = 0
) -> Candidates:
    """One sentence's candidates under the run's mode, with the decoder's choice first.

    Under mdd they come with the best part of the search graph, if `edges_per_word` is above 0.
    """
    if run.plan.setting.mode == "mbr":
        return _consensus_candidates(run, nbest, sentence, stop)
    decoder, source = run.searcher.decoder, sentence.source()
    if run.plan.setting.mode == "mtd":
        return Candidates(*_tuning.sum_candidates(decoder, source, nbest, stop))
    edges = edges_per_word * len(sentence.words)
    found, forest = _tuning.search_candidates(decoder, source, nbest, edges, stop)
    return Candidates(*found, forest)


def _voted_candidates(
    run: Run, sentences: list[Sentence], stop: _core.Stop
) -> list[Candidates | Error]:
    """With a neural model: each row is the grammars' score, and then that model's features."""
    assert run.voter
    results: list[Candidates | Error] = []
    for found in run.voter.rank([sentence.source() for sentence in sentences], stop):
        if isinstance(found, Error):
            results.append(found)
            continue
        rows = [[candidate.score, *candidate.votes] for candidate in found]
        texts = [" ".join(candidate.words) for candidate in found]
        results.append(Candidates(texts, np.array(rows)))
    return results


def _consensus_candidates(run: Run, nbest: int, sentence: Sentence, stop: _core.Stop) -> Candidates:
    """A row is the derivation's score, and then the consensus features."""
    _, weights = consensus_weights(run.names.weights)
    found, _ = run.searcher.search(sentence.source(), nbest, False, stop)
    rows = np.array([[each.score, *each.consensus] for each in found])
    rows[:, 0] -= rows[:, 1:] @ weights
    return Candidates([each.text for each in found], rows)


Result = TypeVar("Result")
SentenceWork = Callable[[Sentence, _core.Stop], Result]


def _guarded(
    make_work: Callable[[Run], SentenceWork[Result]], run: Run
) -> SentenceWork[Result | Error | None]:
    """The work gives a sentence's fault in place of raising it, and None if it has no words."""
    work = make_work(run)

    def guarded(sentence: Sentence, stop: _core.Stop) -> Result | Error | None:
        try:
            return work(sentence, stop) if sentence.words else None
        except Error as fault:
            return fault

    return guarded


def _lister(nbest: int, edges_per_word: int, run: Run) -> SentenceWork[Candidates]:
    def vote(sentence: Sentence, stop: _core.Stop) -> Candidates:
        if isinstance(found := _voted_candidates(run, [sentence], stop)[0], Error):
            raise found
        return found

    return (
        vote if run.voter else partial(find_candidates, run, nbest, edges_per_word=edges_per_word)
    )


class DevelopmentDecoder:
    """The `decode` of the tuning loop. A sentence with a fault is reported once, and is blank."""

    def __init__(
        self, run: Run, items: Sequence[Input], nbest: int, threads: int, cluster: "Cluster | None"
    ) -> None:
        self.features = run.names.features
        self.nbest, self.threads = nbest, threads
        self.faults: set[int] = set()
        self.resources, self.setting = run.resources, run.plan.setting
        self._run, self._items, self._cluster = run, items, cluster
        self.sentences = [self._prepare(number) for number in range(len(items))]
        failed = sum(
            not sentence.tree and bool(item.tree or sentence.words)
            for item, sentence in zip(items, self.sentences, strict=True)
            if sentence.number not in self.faults
        )
        if failed and run.searcher.reads_trees:
            logger.info("failed parses: %d", failed)

    def vector(self, weights: Weights) -> Vector:
        return np.array([weights.get(name, 0.0) for name in self.features])

    def named(self, weights: Vector) -> dict[str, float]:
        return dict(zip(self.features, weights.tolist(), strict=True))

    def plan(self, weights: Vector) -> Plan:
        return replace(
            self._run.plan, setting=self.setting, weights=self.named(weights), functions={}
        )

    def __call__(self, weights: Vector) -> Iterator[Candidates]:
        return self.decode(self.plan(weights))

    def decode(self, plan: Plan, edges_per_word: int = 0) -> Iterator[Candidates]:
        if self._cluster or self.resources.config.neural.keys().isdisjoint(plan.setting.models):
            return self.run_on(plan, partial(_lister, self.nbest, edges_per_word), NOTHING)
        run = Run(self.resources, plan)
        assert run.voter
        work, size = partial(_voted_candidates, run), run.voter.batch_size
        results = map_batches_in_order(work, self.sentences, size, self.threads)
        return self._collect(results, NOTHING)

    def run_on(
        self, plan: Plan, make_work: Callable[[Run], SentenceWork[Result]], blank: Result
    ) -> Iterator[Result]:
        """Do the work of the plan's run for each sentence with words, on the cluster if any."""
        run, guarded = Run(self.resources, plan), partial(_guarded, make_work)
        if self._cluster:
            return self._collect(self._cluster.map(run, guarded, self.sentences), blank)
        return self._collect(map_in_order(guarded(run), self.sentences, self.threads), blank)

    def best_of(self, weights: Vector, numbers: Sequence[int]) -> list[str]:
        """The translations of a few sentences, on threads. One with a fault is blank."""
        work = _guarded(partial(_lister, 1, 0), Run(self.resources, self.plan(weights)))
        found = map_in_order(work, [self.sentences[number] for number in numbers], self.threads)
        return [each.translations[0] if isinstance(each, Candidates) else "" for each in found]

    def map(self, work: SentenceWork[Candidates]) -> Iterator[Candidates]:
        """Do `work` on threads, for each sentence that has words."""
        guarded = _guarded(lambda _: work, self._run)
        return self._collect(map_in_order(guarded, self.sentences, self.threads), NOTHING)

    def translate(self, plan: Plan, nbest: int) -> Generator[Translation | None, None, None]:
        """The segments as `decode` translates them, on threads. One with a fault gives None."""
        run = Run(self.resources, plan)
        results = translate_all(run, self._items, self.threads, nbest=nbest, derivations=True)
        with closing(results):
            for number, (_, result) in enumerate(results):
                if isinstance(result, Error):
                    self._report(number, str(result))
                yield None if isinstance(result, Error) else result

    def _collect(
        self, results: Generator[Result | Error | None, None, None], blank: Result
    ) -> Iterator[Result]:
        with closing(results):
            for number, result in enumerate(results):
                if isinstance(result, Error):
                    self._report(number, f"{self._items[number].where}: {result}")
                yield blank if result is None or isinstance(result, Error) else result

    def _prepare(self, number: int) -> Sentence:
        try:
            line, (source,) = self._run.reader.segment(self._items[number], split=False)
        except Error as fault:
            self._report(number, str(fault))
            return Sentence(number, [], None)
        tree = str(source.tree) if source.tree else None
        return Sentence(number, source.words, tree, constraints_of(line.sentences[0]))

    def _report(self, number: int, message: str) -> None:
        if number not in self.faults:
            self.faults.add(number)
            logger.error("error: %s", message)
