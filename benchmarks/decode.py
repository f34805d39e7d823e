"""The decoder's scores, times and memory on the peers' system, each beside its target.

Unless a row says otherwise, a run has one thread and the default limits, and includes loading.
The exit status is 1 if a target is missed.
"""

import argparse
import itertools
import json
import os
import statistics
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchmarks import peers, scaling
from benchmarks.figures import HEADER, Figure, at_least, at_most
from benchmarks.measure import Measurement, measure
from benchmarks.workload import (
    JOINTDEC,
    Workload,
    add_workload_options,
    open_workload,
    score_sum,
)
from jointdec.decoding.options import DEFAULT_POP_LIMIT

PARTS = {
    "hiero": "against Moses2",
    "t2s": "against Travatar",
    "joint": "both models with shared hyperedges, in both modes",
    "node": "both models with shared nodes, in both modes",
    "wide": "the joint sum at ten times the pop limit",
    "threads": "two threads against one",
    "start": "time to the first translation",
    "length": "sentences of up to 200 words",
    "stream": "memory over a long input",
}
JOINT = "hiero,t2s"
MOSES2 = peers.PUBLISHED_MOSES2[1]
TRAVATAR = peers.PUBLISHED_TRAVATAR[0]


class Setting(NamedTuple):
    models: str
    threads: int = 1


TIMED = {
    "hiero": [Setting("hiero")],
    "t2s": [Setting("t2s")],
    "wide": [Setting(JOINT)],
    "threads": [Setting(models, threads=count) for models in ("hiero", JOINT) for count in (1, 2)],
}


@dataclass
class Benchmark:
    """Each part is a method. Parts share the runs that they have in common."""

    work: Workload
    arguments: argparse.Namespace
    _fastest: dict[Setting, Measurement] = field(default_factory=dict)

    def time(self, parts: Iterable[str]) -> None:
        """Take turns among the settings and keep each one's fastest run.

        Other load on a host only slows a run, and comes in spells that would spoil a ratio.
        """
        settings = dict.fromkeys(setting for part in parts for setting in TIMED.get(part, ()))
        for _, setting in itertools.product(range(self.arguments.runs), settings):
            run = self.work.decode(setting.models, threads=setting.threads)
            runs = self._fastest.get(setting, run), run
            self._fastest[setting] = min(runs, key=lambda run: run.wall_seconds)

    def hiero(self) -> Iterator[Figure]:
        yield from self._against_peer("hiero", "Moses2", MOSES2, yardsticks=3)

    def t2s(self) -> Iterator[Figure]:
        yield from self._against_peer("t2s", "Travatar", TRAVATAR, yardsticks=2)

    def joint(self) -> Iterator[Figure]:
        mdd, mtd = yield from self._joint("edge", mdd_times_hiero=1.15)
        ratio = mtd.cpu_seconds / mdd.cpu_seconds
        yield at_most(f"{JOINT} edge: time of mtd over mdd", ratio, 1.5, " times")
        features = [json.loads(line)["features"] for line in mdd.output.splitlines()]
        mixed = sum(bool(each.get("hiero.rules") and each.get("t2s.rules")) for each in features)
        name = f"{JOINT} edge mdd: outputs with rules of both models"
        yield Figure(name, f"{mixed} of {len(features)}", "some", mixed > 0)

    def node(self) -> Iterator[Figure]:
        yield from self._joint("node", mdd_times_hiero=2)

    def wide(self) -> Iterator[Figure]:
        limit = 10 * DEFAULT_POP_LIMIT
        # Only the scores count here, so a second thread may shorten the wait.
        wide = score_sum(self.work.decode(JOINT, "--pop-limit", str(limit), threads=2))
        yield Figure(f"{JOINT} edge mdd: sum of scores at pop limit {limit}", f"{wide:.1f}")
        gap = 100 * (wide - score_sum(self._fastest[Setting(JOINT)])) / abs(wide)
        yield at_most(f"{JOINT} edge mdd: the default's sum falls short by", gap, 0.2, "%", 3)

    def threads(self) -> Iterator[Figure]:
        for models in ("hiero", JOINT):
            one, two = self._fastest[Setting(models)], self._fastest[Setting(models, threads=2)]
            speedup = one.wall_seconds / two.wall_seconds
            yield at_least(f"{models}: speed of two threads over one", speedup, 1.85, " times")
            busy = two.cpu_seconds / two.wall_seconds
            yield Figure(f"{models}: cores that two threads keep busy", f"{busy:.2f}")
            same = one.output == two.output
            yield Figure(f"{models}: their output", "same" if same else "differs", "same", same)
            yield Figure(f"{models}: peak memory with two threads", f"{two.peak_mb:.0f} MB")

    def start(self) -> Iterator[Figure]:
        yield self._first_translation("the peers' system", self.work.system, self.work.trees)
        for system, source in self.arguments.start_also:
            yield self._first_translation(system.name, system, source)

    def length(self) -> Iterator[Figure]:
        return scaling.length_figures(self.work, self.arguments.runs)

    def stream(self) -> Iterator[Figure]:
        return scaling.stream_figures(self.work, self.arguments.stream_sentences)

    def _against_peer(
        self, model: str, name: str, peer: peers.Point, yardsticks: float
    ) -> Iterator[Figure]:
        run = self._fastest[Setting(model)]
        taken = run.cpu_seconds / self.work.yardstick
        yield at_least(f"{model}: sum of scores", score_sum(run), peer.score_sum, "", digits=1)
        yield Figure(f"{model}: CPU time", f"{run.cpu_seconds:.2f} s")
        yield at_most(f"{model}: time", taken, yardsticks, " yardsticks")
        yield Figure(
            f"{model}: speed over {name}'s published {peer.yardsticks} yardsticks",
            f"{peer.yardsticks / taken:.1f} times",
        )
        yield at_most(f"{model}: peak memory", run.peak_mb, MOSES2.peak_mb, " MB", digits=0)

    def _joint(
        self, sharing: str, mdd_times_hiero: float
    ) -> Generator[Figure, None, tuple[Measurement, Measurement]]:
        """The three runs share one core, so that whatever slows it slows them alike."""
        core = min(os.sched_getaffinity(0))
        with ThreadPoolExecutor(initializer=os.sched_setaffinity, initargs=(0, {core})) as pool:
            started = [
                pool.submit(self.work.decode, models, "--sharing", sharing, "--mode", mode)
                for models, mode in (("hiero", "mdd"), (JOINT, "mdd"), (JOINT, "mtd"))
            ]
        hiero, mdd, mtd = (run.result() for run in started)
        for mode, run, times_hiero in (("mdd", mdd, mdd_times_hiero), ("mtd", mtd, 2)):
            name = f"{JOINT} {sharing} {mode}"
            yield Figure(f"{name}: sum of scores", f"{score_sum(run):.1f}")
            ratio = run.cpu_seconds / hiero.cpu_seconds
            yield at_most(f"{name}: time over hiero's", ratio, times_hiero, " times")
            yield at_most(f"{name}: peak memory", run.peak_mb, MOSES2.peak_mb, " MB", digits=0)
        return mdd, mtd

    def _first_translation(self, name: str, system: Path, source: Path) -> Figure:
        first = self.work.write("first", source.read_text(encoding="utf-8").split("\n")[:1])
        command = [*JOINTDEC, "decode", "--system", str(system), "--threads", "1"]
        waits = [measure(command, stdin=first).first_line_seconds for _ in range(15)]
        name = f"first translation with all models of {name}, wall time"
        return at_most(name, statistics.median(waits), 0.25, " s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_workload_options(parser)
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=PARTS,
        default=list(PARTS),
        metavar="PART",
        help="; ".join(f"{part}: {what}" for part, what in PARTS.items()) + " (default: all)",
    )
    parser.add_argument(
        "--runs", type=int, default=1, help="take the fastest of so many (default: %(default)s)"
    )
    parser.add_argument(
        "--start-also",
        nargs=2,
        type=Path,
        action="append",
        default=[],
        metavar=("SYSTEM", "INPUT"),
        help="also time the first translation of this packed system, on INPUT's first line",
    )
    parser.add_argument(
        "--stream-sentences", type=int, default=100_000, help="(default: %(default)s)"
    )
    arguments = parser.parse_args()
    if arguments.runs < 1 or arguments.stream_sentences < 10:
        parser.error("--runs must be at least 1, and --stream-sentences at least 10")
    missed = False
    with open_workload(arguments) as work:
        benchmark = Benchmark(work, arguments)
        benchmark.time(arguments.parts)
        print(HEADER)
        if {"hiero", "t2s"} & set(arguments.parts):
            print(Figure("one yardstick", f"{work.yardstick:.2f} CPU s"), flush=True)
        for part in arguments.parts:
            for figure in getattr(benchmark, part)():
                print(figure, flush=True)
                missed |= figure.met is False
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
