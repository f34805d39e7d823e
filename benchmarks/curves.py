"""Curves of model score against CPU time for jointdec, Moses2 and Travatar, from one run.

Decoders are compared by their time at equal model score. For each of a peer's points, jointdec
gets the least pop limit that reaches its score. A peer without a command is drawn from its
published figures.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path

from benchmarks import peers
from benchmarks.peers import Point
from benchmarks.workload import (
    Workload,
    add_workload_options,
    open_workload,
    score_sum,
)

_FIRST_LIMIT, _PRECISION = 16, 0.1
time_of = attrgetter("yardsticks")


@dataclass(frozen=True)
class Peer:
    name: str
    model: str
    published: Sequence[Point]
    run: Callable[[Workload, str, int], Point]


PEERS = (
    Peer("Moses2", "hiero", peers.PUBLISHED_MOSES2, peers.run_moses2),
    Peer("Travatar", "t2s", peers.PUBLISHED_TRAVATAR, peers.run_travatar),
)


@dataclass(frozen=True)
class Comparison:
    model: str
    peer: str
    theirs: Sequence[Point]
    ours: Sequence[Point]


def compare(work: Workload, peer: Peer, command: str | None, runs: int, most: int) -> Comparison:
    """The two decoders take turns, so that a slow spell of the machine slows both."""
    name = peer.name if command else f"{peer.name} (published)"
    theirs, ours = [], []
    for published in (each for each in peer.published if each.pop_limit <= most):
        run_theirs = partial(peer.run, work, command, published.pop_limit) if command else None
        target = run_theirs() if run_theirs else published
        own = least_to_reach(work, peer.model, target)
        for _ in range(runs - 1):
            target = min(target, run_theirs(), key=time_of) if run_theirs else target
            own = min(own, our_point(work, peer.model, own.pop_limit), key=time_of)
        print_point(work, name, peer.model, target)
        print_point(work, "jointdec", peer.model, own)
        theirs.append(target)
        ours.append(own)
    return Comparison(peer.model, name, theirs, ours)


def our_point(work: Workload, model: str, limit: int) -> Point:
    run = work.decode(model, "--pop-limit", str(limit))
    return peers.point(work, limit, score_sum(run), run)


def least_to_reach(work: Workload, model: str, theirs: Point) -> Point:
    """The point with about the least pop limit that reaches theirs, or the first slower one."""
    short, best = 0, our_point(work, model, _FIRST_LIMIT)
    while not reaches(best, theirs):
        if best.yardsticks > theirs.yardsticks:
            return best
        short, best = best.pop_limit, our_point(work, model, 2 * best.pop_limit)
    while best.pop_limit - short > max(1, _PRECISION * best.pop_limit):
        middle = our_point(work, model, (short + best.pop_limit) // 2)
        short, best = (short, middle) if reaches(middle, theirs) else (middle.pop_limit, best)
    return best


def reaches(ours: Point, theirs: Point) -> bool:
    """Sums are compared as they are printed and published, to one decimal."""
    return round(ours.score_sum, 1) >= round(theirs.score_sum, 1)


def print_point(work: Workload, decoder: str, model: str, point: Point) -> None:
    print(
        f"| {decoder} | {model} | {point.pop_limit} | {point.score_sum:.1f} "
        f"| {point.yardsticks * work.yardstick:.1f} | {point.yardsticks:.2f} "
        f"| {point.peak_mb:.0f} |",
        flush=True,
    )


def print_leads(comparisons: Sequence[Comparison]) -> None:
    print("\n| peer | its pop limit | its sum | jointdec's pop limit to reach it | times as fast |")
    print("| --- | --- | --- | --- | --- |")
    for comparison in comparisons:
        for theirs in comparison.theirs:
            enough = [point for point in comparison.ours if reaches(point, theirs)]
            lead = "not reached | "
            if enough:
                ours = min(enough, key=lambda point: point.yardsticks)
                lead = f"{ours.pop_limit} | {theirs.yardsticks / ours.yardsticks:.1f}"
            print(f"| {comparison.peer} | {theirs.pop_limit} | {theirs.score_sum:.1f} | {lead} |")


def plot(comparisons: Sequence[Comparison], yardstick: float, path: Path) -> None:
    # Imported after the runs, since a child's peak memory starts at this process's size.
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, NullFormatter

    figure = Figure(figsize=(5 * len(comparisons), 3.8), layout="constrained")
    for position, comparison in enumerate(comparisons, 1):
        axes = figure.add_subplot(1, len(comparisons), position)
        for name, points, style in (
            ("jointdec", comparison.ours, "o-"),
            (comparison.peer, comparison.theirs, "s--"),
        ):
            seconds = [point.yardsticks * yardstick for point in points]
            axes.plot(seconds, [point.score_sum for point in points], style, label=name)
            for time, point in zip(seconds, points, strict=True):
                place = (time, point.score_sum)
                label = str(point.pop_limit)
                axes.annotate(label, place, (5, -10), textcoords="offset points", fontsize=8)
        axes.set(
            title=f"{comparison.model}, labelled with pop limits",
            xscale="log",
            xlabel="CPU seconds, one thread, load included",
            ylabel="sum of model scores (higher is better)",
        )
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.margins(0.1)
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "jointdec"}):
        figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_workload_options(parser)
    parser.add_argument(
        "--moses2",
        metavar="COMMAND",
        help="Moses2 on the hiero table under cdec.toml's weights, such as 'moses2 -f moses.ini'",
    )
    parser.add_argument(
        "--travatar",
        metavar="COMMAND",
        help="Travatar on the t2s table under travatar.toml's weights, "
        "such as 'travatar -config_file travatar.ini'",
    )
    models = [peer.model for peer in PEERS]
    parser.add_argument("--models", nargs="+", choices=models, default=models)
    parser.add_argument("--plot", type=Path, metavar="FILE", help="write the plot (.svg or .png)")
    parser.add_argument("--runs", type=int, default=1, help="take the fastest of so many")
    parser.add_argument(
        "--up-to", type=int, default=2000, metavar="LIMIT", help="a peer's highest pop limit"
    )
    arguments = parser.parse_args()
    if arguments.plot and not arguments.plot.parent.is_dir():
        parser.error(f"there is no folder {arguments.plot.parent}")
    with open_workload(arguments) as work:
        print(f"One yardstick is {work.yardstick:.2f} CPU s.\n")
        print("| decoder | model | pop limit | sum of scores | CPU s | yardsticks | peak MB |")
        print("| --- | --- | --- | --- | --- | --- | --- |")
        comparisons = [
            compare(
                work, peer, getattr(arguments, peer.name.lower()), arguments.runs, arguments.up_to
            )
            for peer in PEERS
            if peer.model in arguments.models
        ]
        print_leads(comparisons)
        if arguments.plot:
            plot(comparisons, work.yardstick, arguments.plot)


if __name__ == "__main__":
    main()
