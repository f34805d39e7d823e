"""Time and memory of `jointdec train --models hiero,t2s` on Multi30K, and on copies of it.

    python -m benchmarks.train MULTI30K_FOLDER --copies 1 10

Each copy after the first has another third of the vocabulary renamed, so that the grammar keeps
growing. The corpus is aligned once, on its own, and `train --alignments` gets copies of the links.
"""

import argparse
import re
import sys
import tempfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import Measurement, measure
from benchmarks.yardstick import yardstick
from jointdec.formats.lines import read_lines
from jointdec.training.alignment import ALIGNERS
from jointdec.training.workspace import save_lines

_WORD = re.compile(r"[^ ]+")
_LEAF = re.compile(r"(?<= )[^ ()]+")
_ALIGN = """
import sys
from pathlib import Path
from jointdec.training.alignment import Linking, align
from jointdec.text import TextPipeline, TextSettings
aligner, threads, *paths = sys.argv[1:]
text, linking = TextPipeline(TextSettings()), Linking("units", "units", aligner)
align(*map(Path, paths), text, linking, seed=1, threads=int(threads), advance=float)
"""


def copies_of(path: Path, word: re.Pattern[str], count: int) -> Iterator[str]:
    def rename(copy: int, match: re.Match[str]) -> str:
        is_chosen = copy > 0 and zlib.crc32(f"{copy}{match[0]}".encode()) % 3 == 0
        # Parentheses are spelled otherwise in trees, so they must fare alike: they stay.
        return (
            f"{copy}{match[0]}" if is_chosen and not re.search("[()]|RB-", match[0]) else match[0]
        )

    for copy in range(count):
        yield from (word.sub(partial(rename, copy), line) for line in read_lines(path))


def report(pairs: int, part: str, taken: Measurement, unit: float) -> None:
    print(
        f"| {pairs:,} | {part} | {taken.cpu_seconds:.0f} | {taken.cpu_seconds / unit:.1f}"
        f" | {taken.wall_seconds:.0f} | {taken.peak_mb:,.0f} |",
        flush=True,
    )


def time_alignment(options: argparse.Namespace, links: Path, unit: float) -> None:
    source, target = links.with_name("en"), links.with_name("de")
    pairs = save_lines(source, read_lines(options.data / "train.en.gz"))
    save_lines(target, read_lines(options.data / "train.de.gz"))
    arguments = [options.aligner, str(options.threads), source, target, links]
    report(pairs, options.aligner, measure([sys.executable, "-c", _ALIGN, *arguments]), unit)


def time_training(options: argparse.Namespace, links: Path, count: int, unit: float) -> None:
    with tempfile.TemporaryDirectory(dir=links.parent) as folder:
        source, target, trees, copied_links, system = (
            Path(folder, name) for name in ("en", "de", "tree", "links", "system")
        )
        pairs = save_lines(source, copies_of(options.data / "train.en.gz", _WORD, count))
        save_lines(target, copies_of(options.data / "train.de.gz", _WORD, count))
        save_lines(trees, copies_of(options.data / "train.en.tree.gz", _LEAF, count))
        copied_links.write_bytes(links.read_bytes() * count)
        jointdec = [sys.executable, "-m", "jointdec"]
        train: list[str | Path] = ["train", "--models", "hiero,t2s", "--out", system]
        train += ["--source", source, "--target", target, "--source-trees", trees]
        train += ["--alignments", copied_links]
        train += ["--threads", str(options.threads), "--memory", options.memory]
        report(pairs, "all else", measure([*jointdec, *train]), unit)
        print(measure([*jointdec, "info", system]).output.decode(), file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="has train.en.gz, train.de.gz, train.en.tree.gz")
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--aligner", choices=ALIGNERS, default=ALIGNERS[0])
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--memory", default="4G")
    parser.add_argument("--scratch", type=Path, help="needs 1 GB for each copy")
    options = parser.parse_args()
    unit = yardstick(options.data / "train.de.gz")
    print(f"yardstick: {unit:.2f} s\n")
    print("| pairs | part | CPU s | yardsticks | wall s | peak MB of a process |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
        links = Path(folder, "links")
        time_alignment(options, links, unit)
        for count in options.copies:
            time_training(options, links, count, unit)


if __name__ == "__main__":
    main()
