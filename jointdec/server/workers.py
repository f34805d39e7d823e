"""The threads that translate, and the bounded queue before them."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.exceptions import HTTPException

from jointdec import _core
from jointdec.server import limits

Result = TypeVar("Result")
Job = Callable[[_core.Stop], Result]


class Workers:
    """Only the event loop calls `run`, so the counts need no lock."""

    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads)
        # A request queues only this many jobs at a time, so a long list cannot hold up other
        # requests. The extra job is there for whichever thread finishes first.
        self._lanes = threads + 1
        self.requests = self._characters = 0  # in hand

    async def run(
        self, jobs: Sequence[Job[Result]], characters: int, hang_up: Callable[[], Awaitable[Any]]
    ) -> list[Result]:
        """The results of one request's jobs. The first error ends them all, as does `hang_up`."""
        if (
            self.requests >= limits.REQUESTS_IN_HAND
            or self._characters + characters > limits.CHARACTERS_IN_HAND
        ):
            raise HTTPException(429, "the server is busy; try again soon", {"retry-after": "1"})
        stop, waiting, results = _core.Stop(), enumerate(jobs), dict[int, Result]()

        async def work_through() -> None:
            for at, job in waiting:
                results[at] = await asyncio.wrap_future(self._pool.submit(job, stop))

        lanes = [asyncio.create_task(work_through()) for _ in jobs[: self._lanes]]
        work, gone = asyncio.gather(*lanes), asyncio.ensure_future(hang_up())
        self.requests += 1
        self._characters += characters
        try:
            await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                raise HTTPException(408, "the client hung up")
            work.result()
            return [results[at] for at in range(len(jobs))]
        finally:
            self.requests -= 1
            self._characters -= characters
            for task in *lanes, gone:
                task.cancel()
            stop.request()
