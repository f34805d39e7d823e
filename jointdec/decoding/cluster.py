"""Work on a Dask cluster, with results in order.

A batch's result depends on the batch alone, so Dask may run it anywhere, and again after a
worker is lost, without changing the output.
"""

import logging
import pickle
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager, suppress
from itertools import islice, takewhile
from operator import length_hint
from queue import Empty, Queue
from threading import Event, Thread
from typing import Any, Generic, TypeVar
from uuid import uuid4
from weakref import WeakKeyDictionary

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.decoding.cluster_worker import (
    Fingerprint,
    Job,
    fingerprint,
    installed_version,
    library_versions,
)
from jointdec.decoding.run import Run
from jointdec.store.resources import Resources

try:
    from distributed import Client, Future, KilledWorker
except ImportError:
    raise Error(
        "a cluster needs Dask; run `pip install distributed`, here and on the workers"
    ) from None

Item = TypeVar("Item")
Result = TypeVar("Result")

# A batch takes a worker a tenth of a second or more, against a few milliseconds of scheduling.
BATCH_SIZE = 32
# So many are under way that one slow batch does not leave the other threads idle.
BATCHES_PER_THREAD = 4
_LINGER_SECONDS = 0.02  # how long a batch that is not full waits for another item
_FILL_SECONDS = 0.5  # how long input that trickles in may keep finished results waiting
_RECOUNT_SECONDS = 1.0  # how often the workers are counted, since they come and go

log = logging.getLogger("jointdec")

# Each is computed once, so that files which are replaced later do not pass for the loaded ones.
_fingerprints = WeakKeyDictionary[Resources, Fingerprint]()


@contextmanager
def open_cluster(cluster: Client | str) -> Iterator["Cluster"]:
    """Use the caller's client, which stays open, or connect to a scheduler's address."""
    if isinstance(cluster, Client):
        if cluster.asynchronous or cluster.status != "running":
            raise Error("the cluster's client must be connected, and not asynchronous")
        yield Cluster(cluster)
        return
    # Without an address, Dask would start a cluster of its own.
    if not isinstance(cluster, str) or not cluster.strip():
        raise Error(
            "a cluster is a distributed.Client or a scheduler's address,"
            f" such as tcp://head-node:8786, not {cluster!r}"
        )
    log.info("connecting to the Dask scheduler at %s", cluster)
    try:
        client = _connect(cluster)
    except Exception as error:  # Dask has no one type for a bad address, handshake or certificate
        cause = str(error.__cause__ or "") or error
        raise Error(
            f"cannot reach a Dask scheduler at {cluster}: {cause}; check the address that"
            " `dask scheduler` printed"
        ) from None
    with closing(client):
        yield Cluster(client)


def _connect(address: str) -> Client:
    # The client is made in two steps, so that it can be closed if connecting fails. One that is
    # left half started holds up the exit for a minute.
    client = Client.__new__(Client)
    try:
        Client.__init__(client, address, set_as_default=False)
    except BaseException:
        Client.close(client)
        raise
    return client


def hide_dask_log() -> None:
    """Silence Dask, which logs a traceback for each fault that it then raises."""
    for name in list(logging.root.manager.loggerDict):
        # Dask gives some loggers below its top one a handler of their own.
        if name.partition(".")[0] in ("distributed", "tornado", "asyncio"):
            logger = logging.getLogger(name)
            logger.handlers, logger.propagate = [logging.NullHandler()], False


class Cluster:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._address = client.scheduler.address if client.scheduler else ""
        self._threads: dict[str, int] | None = None  # by worker
        self._counted_at = 0.0

    def map(
        self,
        run: Run,
        make_work: Callable[[Run], Callable[[Item, _core.Stop], Result]],
        items: Iterable[Item],
    ) -> Generator[Result, None, None]:
        """Like `map_in_order(make_work(run), items)`, with a copy of `run` on each worker.

        `make_work`, the items and the results are pickled. Workers keep the system mapped
        between calls, so a run with new weights is as cheap there as it is here.
        """
        if run.resources not in _fingerprints:
            _fingerprints[run.resources] = fingerprint(run.resources)
        system, needs_parser = _fingerprints[run.resources], run.reader.needs_parser
        libraries = library_versions(run, needs_parser)
        job = pickle.dumps(Job(system, run.plan, run.learns, needs_parser, libraries, make_work))
        pending: deque[Future[bytes]] = deque()
        try:
            # An empty batch for each worker shows a wrong system before there is any output.
            pending.extend(self._submit(job, [], worker) for worker in self._workers())
            while pending:
                self._collect(pending, _RECOUNT_SECONDS)
            # A short list is spread over all the threads.
            size = min(BATCH_SIZE, -(-length_hint(items) // self._window()) or BATCH_SIZE)
            with closing(_Batches(items, size)) as batches:
                while pending or not batches.ended:
                    due = time.monotonic() + _FILL_SECONDS
                    while len(pending) < self._window() and (batch := batches.take(not pending)):
                        pending.append(self._submit(job, batch))
                        if time.monotonic() > due:
                            break
                    if pending:
                        yield from self._collect(pending, _LINGER_SECONDS)
                if batches.fault:
                    raise batches.fault
        finally:
            for future in pending:
                future.release()  # Dask drops a task that nobody waits for

    def _workers(self) -> dict[str, int]:
        if self._threads is None or time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            with self._explaining_faults():
                threads: dict[str, int] = self._client.nthreads()
            if not threads and threads != self._threads:
                log.info("the cluster has no workers; waiting for one")
            self._threads, self._counted_at = threads, time.monotonic()
        return self._threads

    def _window(self) -> int:
        """How many batches may be under way."""
        return BATCHES_PER_THREAD * max(1, sum(self._workers().values()))

    def _submit(self, job: bytes, batch: list[Any], worker: str | None = None) -> "Future[bytes]":
        # The scheduler unpickles every task and searches its arguments for keys. With bytes and
        # a local function, which is pickled by value, it needs no jointdec and leaves text alone.
        def task(version: str, job: bytes, items: bytes) -> bytes:
            from jointdec.decoding.cluster_worker import run_batch

            return run_batch(version, job, items)

        with self._explaining_faults():
            future: Future[bytes] = self._client.submit(
                task,
                installed_version(),
                job,
                pickle.dumps(batch),
                key=f"jointdec-{uuid4().hex}",
                workers=[worker] if worker else None,
                allow_other_workers=bool(worker),  # in case it is lost
            )
        return future

    def _collect(self, pending: "deque[Future[bytes]]", timeout: float) -> list[Any]:
        """Take the finished batches from the front, waiting up to `timeout` for the first."""
        with self._explaining_faults():
            with suppress(TimeoutError):
                pending[0].exception(timeout)
            if not pending[0].done():
                return []
            rest = takewhile(lambda future: future.status == "finished", islice(pending, 1, None))
            pickled = self._client.gather([pending[0], *rest])
        for _ in pickled:
            pending.popleft().release()
        return [result for batch in pickled for result in pickle.loads(batch)]

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        lost = f"lost the Dask scheduler at {self._address}, or it cancelled the work; see its log"
        try:
            yield
        except KilledWorker as error:
            raise Error(
                f"{error.allowed_failures + 1} workers died while they had the same batch, the last"
                f" at {error.last_worker.address}; see their logs, and check their memory limit"
            ) from None
        except ImportError as error:
            lack = f"a worker lacks jointdec or a package that it needs: {error}"
            raise Error(f"{lack}; install it there, and start the worker again") from None
        except (OSError, CancelledError):
            raise Error(lost) from None
        except Exception:
            if self._client.status != "running":
                raise Error(lost) from None
            raise


class _Batches(Generic[Item]):
    """Reads a bounded way ahead on a thread, so that results flow while the input is silent."""

    def __init__(self, items: Iterable[Item], size: int) -> None:
        self.ended = False
        self.fault: BaseException | None = None  # what ended the reading, to raise after the rest
        self._size = size
        self._arrivals = Queue[tuple[Item] | None](size)
        self._closed = Event()
        Thread(target=self._read, args=[items], daemon=True).start()  # it may wait for ever

    def take(self, wait: bool) -> list[Item]:
        """The items that have arrived, up to a batch. With `wait`, none only at the end."""
        batch: list[Item] = []
        with suppress(Empty):
            while len(batch) < self._size and not self.ended:
                arrival = self._arrivals.get(
                    timeout=None if wait and not batch else _LINGER_SECONDS
                )
                self.ended = arrival is None
                batch += arrival or ()
        return batch

    def close(self) -> None:
        self._closed.set()
        with suppress(Empty):
            self._arrivals.get_nowait()  # frees a reader that waits for room

    def _read(self, items: Iterable[Item]) -> None:
        try:
            for item in items:
                self._arrivals.put((item,))
                if self._closed.is_set():
                    return
        except BaseException as error:
            self.fault = error
        self._arrivals.put(None)
