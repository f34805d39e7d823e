"""How time and memory grow with the length of a sentence and of the input."""

import itertools
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure, at_most
from benchmarks.measure import measure
from benchmarks.workload import Workload

LEAF = re.compile(r"[^\s()]+(?=\))")
LENGTHS = (50, 100, 200)
WORDS_PER_LENGTH = 2000
# Allowances for "in line with length" and "flat". Quadratic growth would give 4 times.
MOST_GROWTH_PER_WORD = 1.5
MOST_STREAM_GROWTH_MB = 5


def long_trees(work: Workload, length: int, count: int) -> list[str]:
    """Join test trees under one root into `count` trees of `length` words each."""
    trees = work.trees.read_text(encoding="utf-8").splitlines()
    joined: list[str] = []
    parts: list[str] = []
    missing = length
    for tree in trees:
        words = LEAF.findall(tree)
        if len(words) < missing:
            parts.append(tree)
            missing -= len(words)
            continue
        parts += [f"(X {word})" for word in words[:missing]]
        joined.append(f"(ROOT {' '.join(parts)})")
        parts, missing = [], length
    return joined[:count]


def length_figures(work: Workload, runs: int) -> Iterator[Figure]:
    for models in ("hiero", "hiero,t2s"):

        def cost(trees: list[str], models: str = models) -> tuple[float, float]:
            source = work.write("long.tree", trees)
            taken = [measure(work.command(models), stdin=source) for _ in range(runs)]
            seconds = min(run.cpu_seconds for run in taken)
            return seconds, max(run.peak_mb for run in taken)

        seconds, peak_mb = cost(long_trees(work, 200, 1))
        yield at_most(f"{models}: a 200-word sentence, load included", seconds, 1, " CPU s")
        yield at_most(f"{models}: its peak memory", peak_mb, 300, " MB", digits=0)

        # Every length gets the same number of words, so linear growth means equal times.
        load_seconds, _ = cost(long_trees(work, 1, 1))
        per_word = []
        for length in LENGTHS:
            seconds, peak_mb = cost(long_trees(work, length, WORDS_PER_LENGTH // length))
            per_word.append((seconds - load_seconds) / WORDS_PER_LENGTH)
            measured = f"{1000 * per_word[-1]:.2f} ms a word, {peak_mb:.0f} MB"
            yield Figure(f"{models}: {length}-word sentences", measured)
        name = f"{models}: time a word at {LENGTHS[-1]} words over that at {LENGTHS[0]}"
        yield at_most(name, per_word[-1] / per_word[0], MOST_GROWTH_PER_WORD, " times")


def stream_figures(work: Workload, count: int) -> Iterator[Figure]:
    """Stream the hundred shortest test trees over and over, each with a word never seen before.

    The new words show a vocabulary or a cache that only grows.
    """
    trees = work.trees.read_text(encoding="utf-8").splitlines()
    shortest = sorted(trees, key=lambda tree: len(LEAF.findall(tree)))[:100]
    source = work.scratch / "stream.tree"
    with source.open("w", encoding="utf-8") as file:
        for number, tree in zip(range(count), itertools.cycle(shortest)):
            print(LEAF.sub(f"word{number}", tree, count=1), file=file)

    # A pipe from `cat` makes it a true stream, which stays open until the last reading is taken.
    feed = subprocess.Popen(["cat", source, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    command = work.command("hiero,t2s")
    peaks = {}
    with (
        feed,
        subprocess.Popen(
            command, stdin=feed.stdout, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as run,
    ):
        assert feed.stdin is not None and run.stdout is not None
        for done, _ in enumerate(run.stdout, 1):
            if done in (count // 10, count):
                peaks[done] = _peak_mb(run.pid)
            if done == count:
                feed.stdin.close()
    if run.returncode != 0 or count not in peaks:
        raise SystemExit(f"{' '.join(command)} failed on the stream, with status {run.returncode}")
    for done, peak_mb in peaks.items():
        yield Figure(f"peak memory after {done:,} streamed sentences", f"{peak_mb:.1f} MB")
    growth = peaks[count] - peaks[count // 10]
    yield at_most("growth between the two", growth, MOST_STREAM_GROWTH_MB, " MB", digits=1)


def _peak_mb(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM:")) / 1024
