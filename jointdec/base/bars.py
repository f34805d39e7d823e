"""How progress bars look. A task with the field `forecast` stands for a whole job."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    Task,
    TaskProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)
from rich.text import Text


class Bars(Progress):
    def __init__(self) -> None:
        description = TextColumn("{task.description}", markup=False)
        columns = description, BarColumn(), TaskProgressColumn(), _TimeLeft(), _Count()
        console = Console(stderr=True, soft_wrap=True)
        super().__init__(*columns, console=console, transient=True, redirect_stdout=False)

    @contextmanager
    def below(self, description: str, total: int | None) -> Iterator[Callable[[float], None]]:
        task = self.add_task(f"  {description}", total=total)
        try:
            yield lambda part: self.advance(task, part)
        finally:
            self.remove_task(task)

    def get_renderables(self) -> Iterable[RenderableType]:
        for task in self.tasks:
            if forecast := task.fields.get("forecast"):
                left = task.fields["left"] = forecast.seconds_left()
                done = 100 * forecast.elapsed / (forecast.elapsed + left or 1)
                task.completed = max(task.completed, min(done, 99))
        return super().get_renderables()


class _TimeLeft(TimeRemainingColumn):
    def render(self, task: Task) -> Text:
        if (left := task.fields.get("left")) is None:
            return super().render(task)
        # Seconds would claim more than a forecast knows.
        rough = f"{round(left / 60)} min" if left > 90 else f"{10 * math.ceil(left / 10) or 10} s"
        return Text(f"about {rough} left", style="progress.remaining")


class _Count(MofNCompleteColumn):
    def render(self, task: Task) -> Text:
        return Text() if "forecast" in task.fields else super().render(task)
