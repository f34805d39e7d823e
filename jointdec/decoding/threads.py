"""Work on threads, with results in order."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from queue import SimpleQueue
from threading import Event, Semaphore, Thread
from typing import TypeVar

from jointdec import _core

Item = TypeVar("Item")
Result = TypeVar("Result")

# Items are read this far ahead, so that one slow sentence does not leave the other threads idle.
_AHEAD_PER_THREAD, _BUNDLES_AHEAD_PER_THREAD = 64, 16
# The first items go alone, so that a short input is still shared among all threads.
_SINGLES_PER_THREAD = 32
_BUNDLE_SIZE, _SIZE_OF_A_BLANK = 800, 20  # in characters


def map_in_order(
    work: Callable[[Item, _core.Stop], Result],
    items: Iterable[Item],
    threads: int,
    ahead: int = _AHEAD_PER_THREAD,
) -> Generator[Result, None, None]:
    """Yield each result as soon as it is due, also while the next item is still awaited.

    Only a bounded number of items is read ahead. Closing the generator stops the work.
    """
    stop, closed, room = _core.Stop(), Event(), Semaphore(threads * ahead)
    due = SimpleQueue[Future[Result] | BaseException | None]()
    pool = ThreadPoolExecutor(threads)

    def feed() -> None:
        try:
            for item in items:
                room.acquire()
                if closed.is_set():
                    return
                due.put(pool.submit(work, item, stop))
            due.put(None)
        except BaseException as error:
            due.put(error)

    try:
        Thread(target=feed, daemon=True).start()  # A daemon, since it may wait on a terminal.
        while (next_due := due.get()) is not None:
            if isinstance(next_due, BaseException):
                raise next_due
            yield next_due.result()
            room.release()
    finally:
        closed.set()
        room.release()
        stop.request()
        # Work in Python does not heed `stop`, so waiting for it could take long.
        pool.shutdown(wait=False, cancel_futures=True)


def map_in_bundles(
    work: Callable[[Item, _core.Stop], Result],
    items: Iterable[Item],
    threads: int,
    size_of: Callable[[Item], int],
) -> Generator[Result, None, None]:
    """`map_in_order` for items that need not be answered before the next ones are read.

    Handing a short sentence to a thread and back costs a good part of its search.
    """

    def work_on(bundle: list[Item], stop: _core.Stop) -> list[Result]:
        return [work(each, stop) for each in bundle]

    bundles = _bundles(items, threads * _SINGLES_PER_THREAD, size_of)
    yield from _one_by_one(map_in_order(work_on, bundles, threads, _BUNDLES_AHEAD_PER_THREAD))


def _bundles(
    items: Iterable[Item], singles: int, size_of: Callable[[Item], int]
) -> Iterator[list[Item]]:
    bundle, size = list[Item](), 0
    try:
        for number, item in enumerate(items):
            bundle.append(item)
            size += size_of(item) + _SIZE_OF_A_BLANK
            if number < singles or size >= _BUNDLE_SIZE:
                yield bundle
                bundle, size = [], 0
    except Exception:
        yield bundle  # What was read before a fault is still translated.
        raise
    yield bundle


def map_batches_in_order(
    work: Callable[[list[Item], _core.Stop], list[Result]],
    items: Iterable[Item],
    size: int,
    threads: int,
) -> Generator[Result, None, None]:
    """`map_in_order` for work that takes `size` items at once, however many threads there are."""
    remaining = iter(items)
    batches = iter(lambda: list(islice(remaining, size)), [])
    yield from _one_by_one(map_in_order(work, batches, threads))


def _one_by_one(done: Generator[list[Result], None, None]) -> Generator[Result, None, None]:
    with closing(done):
        for results in done:
            yield from results
