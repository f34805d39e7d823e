"""Handing a run's segments to threads or to a cluster, and taking the results back in order."""

from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.decoding.run import Run
from jointdec.decoding.threads import map_batches_in_order, map_in_bundles, map_in_order
from jointdec.formats.inputs import Input
from jointdec.results.translation import Translation

if TYPE_CHECKING:
    from distributed import Client

    from jointdec.decoding.cluster import Cluster

Outcome = tuple[Input, Translation | Error]


def translate_all(
    run: Run,
    items: Iterable[Input],
    threads: int,
    *,
    nbest: int,
    derivations: bool,
    cluster: "Cluster | None" = None,
    may_wait: bool = False,
) -> Generator[Outcome, None, None]:
    """Each item with its translation, or with its fault, which costs no other item.

    With `may_wait`, a result need not come before later items have been read.
    """
    if cluster and run.plan.functions:
        raise Error("features that are functions run in this process, and so not on a cluster")
    if run.voter and may_wait and not (cluster or run.plan.functions):

        def together(batch: list[Input], stop: _core.Stop) -> list[Outcome]:
            results = run.translate_together(batch, stop, nbest=nbest, derivations=derivations)
            return list(zip(batch, results, strict=True))

        return map_batches_in_order(together, items, run.voter.batch_size, threads)
    make_work = partial(_translator, nbest=nbest, derivations=derivations)
    if cluster:
        return cluster.map(run, make_work, items)
    if may_wait:
        return map_in_bundles(make_work(run), items, threads, _characters)
    return map_in_order(make_work(run), items, threads)


def optional_cluster(cluster: "Client | str | None") -> AbstractContextManager["Cluster | None"]:
    """Connect to a cluster if there is one. Only then is Dask imported, which is slow."""
    if cluster is None:
        return nullcontext()
    from jointdec.decoding.cluster import open_cluster

    return open_cluster(cluster)


def _characters(item: Input) -> int:
    """A tree's brackets and labels are about three quarters of it."""
    return len(item.text or "") or len(item.tree or "") // 4


def _translator(
    run: Run, *, nbest: int, derivations: bool
) -> Callable[[Input, _core.Stop], Outcome]:
    def work(item: Input, stop: _core.Stop) -> Outcome:
        try:
            return item, run.translate(item, stop, nbest=nbest, derivations=derivations)
        except Error as fault:
            return item, fault

    return work
