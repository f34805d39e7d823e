"""Decoding a development set into candidates, again and again with new weights."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from jointdec import _core, _tuning
from jointdec.base.errors import Error
from jointdec.decoding.plan import Plan
from jointdec.decoding.run import Run
from jointdec.decoding.sources import Constraints, constraints_of, make_source
from jointdec.decoding.threads import map_batches_in_order, map_in_order
from jointdec.formats.inputs import Input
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


def find_candidates(run: Run, nbest: int, sentence: Sentence, stop: _core.Stop) -> Candidates:
    """One sentence's candidates under the run's mode, with the decoder's choice first."""
    if run.plan.setting.mode == "mbr":
        return _consensus_candidates(run, nbest, sentence, stop)
    if run.plan.setting.mode == "mtd":
        found = _tuning.sum_candidates(run.searcher.decoder, sentence.source(), nbest, stop)
    else:
        found = _tuning.Forest(run.searcher.decoder, sentence.source(), stop).nbest(nbest, stop)
    return Candidates(*found)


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


_Work = Callable[[Sentence, _core.Stop], Candidates]


def _guarded(work: _Work, sentence: Sentence, stop: _core.Stop) -> Candidates | Error:
    try:
        return work(sentence, stop) if sentence.words else NOTHING
    except Error as fault:
        return fault


def _work(nbest: int, run: Run) -> Callable[[Sentence, _core.Stop], Candidates | Error]:
    if run.voter:
        return lambda sentence, stop: _voted_candidates(run, [sentence], stop)[0]
    return partial(_guarded, partial(find_candidates, run, nbest))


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
        return replace(self._run.plan, setting=self.setting, weights=self.named(weights))

    def __call__(self, weights: Vector) -> Iterator[Candidates]:
        return self.decode(self.plan(weights))

    def decode(self, plan: Plan) -> Iterator[Candidates]:
        run = Run(self.resources, plan)
        if self._cluster:
            return self._collect(self._cluster.map(run, partial(_work, self.nbest), self.sentences))
        if run.voter:
            work, size = partial(_voted_candidates, run), run.voter.batch_size
            return self._collect(map_batches_in_order(work, self.sentences, size, self.threads))
        return self.map(partial(find_candidates, run, self.nbest))

    def map(self, work: _Work) -> Iterator[Candidates]:
        """Do `work` on threads, for each sentence that has words."""
        return self._collect(map_in_order(partial(_guarded, work), self.sentences, self.threads))

    def _collect(self, results: Generator[Candidates | Error, None, None]) -> Iterator[Candidates]:
        with closing(results):
            for number, result in enumerate(results):
                if isinstance(result, Error):
                    self._report(number, f"{self._items[number].where}: {result}")
                yield NOTHING if isinstance(result, Error) else result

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
