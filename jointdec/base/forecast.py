"""How long a job of many steps will still take."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

# A guess counts as much as a measurement that took this many seconds.
_GUESS_SECONDS = 2.0
# A running step's own speed is believed once about this share of it is done.
_TELLING_SHARE = 0.1


@dataclass(frozen=True)
class Steps:
    """`count` steps of one kind, each guessed to take `seconds`. Phases run in rising order."""

    kind: str
    count: int
    seconds: float
    phase: int = 0


class Forecast:
    """Corrects the guesses as steps run, since they know neither the machine nor the text.

    A kind's **pace** is the time that its steps took, over the time that was guessed for them.
    A kind that has not begun gets the pace of the whole job so far.
    """

    def __init__(self, plan: Sequence[Steps], clock: Callable[[], float] = time.monotonic) -> None:
        self._plan, self._clock = {steps.kind: steps for steps in plan}, clock
        self._waiting = Counter({steps.kind: steps.count for steps in plan})
        self._taken = defaultdict[str, float](float)
        self._guessed = defaultdict[str, float](float)
        self._start = self._since = clock()
        self._running: Steps | None = None
        self._share = 0.0  # of the running step

    @property
    def elapsed(self) -> float:
        return self._clock() - self._start

    def skip(self, kind: str) -> None:
        """Take one step off the plan, and all that earlier phases turned out not to need."""
        if steps := self._plan.get(kind):
            self._waiting[kind] = max(0, self._waiting[kind] - 1)
            for other in self._plan.values():
                if other.phase < steps.phase:
                    self._waiting[other.kind] = 0

    def begin(self, kind: str) -> None:
        self.skip(kind)
        self._running, self._share = self._plan.get(kind), 0.0

    def advance(self, share: float) -> None:
        self._share = min(1.0, self._share + share)

    def end(self) -> None:
        """The time since the last step ended counts as this one's."""
        if steps := self._running:
            self._taken[steps.kind] += self._clock() - self._since
            self._guessed[steps.kind] += steps.seconds
            self._running, self._since = None, self._clock()

    def seconds_left(self) -> float:
        # The bar is drawn on another thread, so this works on copies.
        taken, guessed, running = self._taken.copy(), self._guessed.copy(), self._running
        left = 0.0
        if running:
            spent, share = self._clock() - self._since, self._share
            expected = self._pace(running.kind, taken, guessed) * running.seconds
            if share > 0:
                left = (1 - share) * (spent + _TELLING_SHARE * expected) / (share + _TELLING_SHARE)
            else:
                left = max(0, expected - spent)  # It may be a step that reports nothing.
            taken[running.kind] += spent
            guessed[running.kind] += running.seconds * spent / (spent + left or 1)
        return left + sum(
            self._waiting[kind] * steps.seconds * self._pace(kind, taken, guessed)
            for kind, steps in self._plan.items()
        )

    @staticmethod
    def _pace(kind: str, taken: dict[str, float], guessed: dict[str, float]) -> float:
        whole = (sum(taken.values()) + _GUESS_SECONDS) / (sum(guessed.values()) + _GUESS_SECONDS)
        own = taken.get(kind, 0) + whole * _GUESS_SECONDS
        return own / (guessed.get(kind, 0) + _GUESS_SECONDS)
