"""What a network has said of one sentence. No weight changes it, so tuning keeps it."""

from dataclasses import dataclass, field

Words = tuple[str, ...]


@dataclass
class Memo:
    proposals: list[Words] = field(default_factory=list)
    log_probabilities: dict[Words, float] = field(default_factory=dict)
