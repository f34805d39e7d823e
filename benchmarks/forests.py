"""Passes over a large forest, the mass and cost of mtd's sums, and how good confidence is."""

import argparse
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any

import jointdec
from jointdec.formats.lines import read_lines, split_words

_LARGE = 1_000_000
_BINS = 5


def time_passes(system: jointdec.System, trees: Sequence[str], options: dict[str, Any]) -> None:
    """On the first forest with about a million edges, from the longest tree down."""
    for tree in sorted(trees, key=len, reverse=True):
        forest = system.forest(tree=tree, table_limit=0, **options)
        if _LARGE <= len(forest.edges) < 1.2 * _LARGE:
            break
    else:
        print("No forest has about a million edges.")
        return
    passes: dict[str, Callable[[], object]] = {
        "inside(), then outside()": lambda: (forest.inside(), forest.outside()),
        "posteriors()": forest.posteriors,
        "entropy()": forest.entropy,
        "best()": forest.best,
    }
    print(f"{forest!r}\n\n| call | ms |\n| --- | --- |")
    for name, call in passes.items():
        print(f"| `{name}` | {1000 * median(_seconds(call) for _ in range(7)):.0f} |")


def _seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def sum_mass(system: jointdec.System, trees: Sequence[str], options: dict[str, Any]) -> None:
    """The share of its exact sum that an mtd score holds, and CPU seconds beside mdd's."""
    print("| sharing | mass, median | mean | least | above exact | mdd, s | mtd, s | ratio |")
    print("| --- | --- | --- | --- | --- | --- | --- | --- |")
    for sharing in ("edge", "node"):
        run = {"trees": trees, "sharing": sharing, "threads": 1, **options}
        system.translate_batch(mode="mdd", pop_limit=1, **run)  # reads the tables from disk
        start = time.process_time()
        system.translate_batch(mode="mdd", **run)
        middle = time.process_time()
        summed = system.translate_batch(mode="mtd", **run)
        mdd, mtd = middle - start, time.process_time() - middle
        forced = system.force_batch(translations=[each.words for each in summed], mode="mtd", **run)
        shares = [
            math.exp(each.score - exact.score) if exact else math.inf
            for each, exact in zip(summed, forced, strict=True)
        ]
        above = sum(map(_is_above, summed, forced))
        print(
            f"| {sharing} | {median(shares):.1%} | {mean(shares):.1%} | {min(shares):.1%}"
            f" | {above} of {len(trees)} | {mdd:.1f} | {mtd:.1f} | {mtd / mdd:.2f} |"
        )


def _is_above(searched: jointdec.Translation, exact: jointdec.Translation | None) -> bool:
    """Beyond rounding: the LM adds 32-bit floats, in another order in each."""
    if exact is None:
        return True
    return searched.score - exact.score > 1e-6 * abs(exact.explain().by_feature().get("lm", 1))


def confidence(
    system: jointdec.System, trees: Sequence[str], refs: Sequence[Path], options: dict[str, Any]
) -> None:
    """A word counts as right if a reference has it, and has it often enough."""
    bins: list[list[bool]] = [[] for _ in range(_BINS)]
    found = system.translate_batch(trees=trees, confidence=True, threads=1, **options)
    for each, *references in zip(found, *map(read_lines, refs), strict=False):
        left = Counter[str]()
        for reference in references:
            left |= Counter(split_words(reference))
        for value, word in sorted(zip(each.confidence or (), each.words, strict=True))[::-1]:
            bins[min(int(value * _BINS), _BINS - 1)].append(left[word] > 0)
            left[word] -= 1
    print("| confidence | words | in a reference |\n| --- | --- | --- |")
    for at, right in enumerate(bins):
        share = f"{mean(right):.0%}" if right else "-"
        print(f"| {at / _BINS:.1f} to {(at + 1) / _BINS:.1f} | {len(right):,} | {share} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["passes", "mass", "confidence"])
    parser.add_argument("trees", type=Path, help="one on each line")
    parser.add_argument("--system", type=Path, required=True)
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--refs", type=Path, nargs="+", help="tokenised, for confidence")
    parser.add_argument("--first", type=int, metavar="N", help="take only the first N trees")
    arguments = parser.parse_args()
    system, options = jointdec.load(arguments.system), {"weights": arguments.weights}
    trees = list(read_lines(arguments.trees))[: arguments.first]
    if arguments.what == "passes":
        time_passes(system, trees, options)
    elif arguments.what == "mass":
        sum_mass(system, trees, options)
    elif arguments.refs:
        confidence(system, trees, arguments.refs, options)
    else:
        parser.error("confidence needs --refs")


if __name__ == "__main__":
    main()
