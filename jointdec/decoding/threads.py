"""Work on threads, with results in order."""

from collections.abc import Callable, Generator, Iterable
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
_AHEAD_PER_THREAD = 64


def map_in_order(
    work: Callable[[Item, _core.Stop], Result], items: Iterable[Item], threads: int
) -> Generator[Result, None, None]:
    """Yield each result as soon as it is due, also while the next item is still awaited.

    Only a bounded number of items is read ahead. Closing the generator stops the work.
    """
    stop, closed, room = _core.Stop(), Event(), Semaphore(threads * _AHEAD_PER_THREAD)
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


def map_batches_in_order(
    work: Callable[[list[Item], _core.Stop], list[Result]],
    items: Iterable[Item],
    size: int,
    threads: int,
) -> Generator[Result, None, None]:
    """`map_in_order` for work that takes `size` items at once, however many threads there are."""
    remaining = iter(items)
    batches = iter(lambda: list(islice(remaining, size)), [])
    with closing(map_in_order(work, batches, threads)) as done:
        for results in done:
            yield from results
