"""What the development scores decide: the learning rate, the best epoch, and when to stop."""

from dataclasses import dataclass, field
from itertools import pairwise

from jointdec.neural.settings import Settings

_LEAST_FALL = 0.01  # of the development loss in an epoch, below which the rate is halved
# A tiny corpus has so few updates in an epoch that its loss falls slowly from the start.
_UPDATES_BEFORE_HALVING = 300


@dataclass
class Schedule:
    settings: Settings
    updates: int  # for translation, in one epoch
    bleu: list[float] = field(default_factory=list)  # after each epoch
    losses: list[float] = field(default_factory=list)  # likewise, if the rate is ever halved

    @property
    def epochs(self) -> int:
        return len(self.bleu)

    @property
    def best_epoch(self) -> int:
        """A tie goes to the later epoch, since the losses still fall while BLEU is 0 or 100."""
        return max(range(self.epochs), key=lambda index: (self.bleu[index], index)) + 1

    @property
    def halvings(self) -> int:
        return sum(
            after > (1 - _LEAST_FALL) * before and epoch * self.updates >= _UPDATES_BEFORE_HALVING
            for epoch, (before, after) in enumerate(pairwise(self.losses), 2)
        )

    @property
    def has_converged(self) -> bool:
        best = max(self.bleu, default=0)
        is_stale = best > 0 and best in self.bleu[: -self.settings.patience]
        return is_stale or 0 < self.settings.halvings <= self.halvings

    def rate(self, update: int) -> float:
        """For the update of this number, which counts from 0 through all epochs."""
        rising = min(1, (update + 1) / (self.settings.warmup + 1))
        return self.settings.learning_rate * rising * 0.5**self.halvings
