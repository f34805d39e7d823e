"""Progress bars on standard error, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from jointdec.base.forecast import Forecast, Steps

if TYPE_CHECKING:
    from jointdec.base.bars import Bars

_job: ContextVar["tuple[Bars, Forecast] | None"] = ContextVar("job", default=None)


@contextmanager
def progress_bar(
    description: str, total: int | None = None, *, show: bool = True, step: str = ""
) -> Iterator[Callable[[float], None]]:
    """Give a function that advances the bar by a part of `total`.

    Inside a `whole_job`, `step` names the kind of step that this is.
    """
    if not (show and sys.stderr.isatty()):
        yield lambda part: None
    elif job := _job.get():
        bars, forecast = job
        with bars.below(description, total) as advance_bar:
            if not step:
                yield advance_bar
                return

            def advance(part: float) -> None:
                advance_bar(part)
                forecast.advance(part / (total or 1))

            forecast.begin(step)
            yield advance
            forecast.end()
    else:
        from jointdec.base.bars import Bars  # Importing rich takes a while.

        with Bars() as bars:
            task = bars.add_task(description, total=total)
            yield lambda part: bars.advance(task, part)


@contextmanager
def whole_job(description: str, plan: Sequence[Steps]) -> Iterator[None]:
    """Show one bar with the time left for the whole block, above the bars of its steps."""
    if not sys.stderr.isatty():
        yield
        return
    from jointdec.base.bars import Bars

    forecast = Forecast(plan)
    with Bars() as bars:
        bars.add_task(description, forecast=forecast)
        token = _job.set((bars, forecast))
        try:
            yield
        finally:
            _job.reset(token)


def skip_step(step: str) -> None:
    """Tell the `whole_job` of a step that an earlier run has done."""
    if job := _job.get():
        job[1].skip(step)
