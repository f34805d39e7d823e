"""The peers' points on a curve of model score against time: measured, or as published."""

import shlex
from dataclasses import dataclass

from benchmarks.measure import Measurement, measure
from benchmarks.workload import Workload


@dataclass(frozen=True)
class Point:
    pop_limit: int
    score_sum: float
    yardsticks: float
    peak_mb: float


def point(work: Workload, pop_limit: int, score_sum: float, run: Measurement) -> Point:
    return Point(pop_limit, score_sum, run.cpu_seconds / work.yardstick, run.peak_mb)


# The figures that come with the peers' system, from another machine.
PUBLISHED_MOSES2 = (
    Point(30, -3910.1, 3.4, 194),
    Point(200, -3892.2, 12, 213),
    Point(1000, -3885.7, 56, 290),
)
PUBLISHED_TRAVATAR = (Point(200, -1020.0, 10, 99), Point(2000, -1017.7, 51, 131))


def run_moses2(work: Workload, command: str, pop_limit: int) -> Point:
    options = ["-threads", "1", "-output-hypo-score", "-cube-pruning-pop-limit", str(pop_limit)]
    run = measure([*shlex.split(command), *options], stdin=work.sentences)
    scores = [float(line.split()[0]) for line in run.output.splitlines()]
    return point(work, pop_limit, _total(work, command, scores), run)


def run_travatar(work: Workload, command: str, pop_limit: int) -> Point:
    nbest = work.scratch / "travatar.nbest"
    # `inc` groups hypotheses by boundary words, and is the better of its two searches.
    options = ["-threads", "1", "-debug", "0", "-search", "inc", "-pop_limit", str(pop_limit)]
    run = measure([*shlex.split(command), *options, "-nbest_out", nbest], stdin=work.trees)
    scores = [float(line.split(b" ||| ")[2]) for line in nbest.read_bytes().splitlines()]
    return point(work, pop_limit, _total(work, command, scores), run)


def _total(work: Workload, command: str, scores: list[float]) -> float:
    # Scores are negative, so a peer that skipped sentences would look better than it is.
    expected = len(work.sentences.read_bytes().splitlines())
    if len(scores) != expected:
        raise SystemExit(f"{command} gave {len(scores)} scores for {expected} sentences")
    return sum(scores)
