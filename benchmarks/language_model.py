"""Time and memory of estimating a language model, on Multi30K's German side and copies of it."""

import argparse
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import measure
from benchmarks.yardstick import yardstick
from jointdec.formats.lines import read_lines, split_words

_ESTIMATE = """
import pathlib, sys
from jointdec.formats.lines import read_lines, split_words
from jointdec.training.language_model import estimate_lm
text, order, arpa = sys.argv[1:]
print(sum(estimate_lm(map(split_words, read_lines(text)), int(order), pathlib.Path(arpa))))
"""


def copies_of(text: Path, count: int) -> Iterator[str]:
    """Each copy after the first renames half of the vocabulary, so that it adds new n-grams."""
    for copy in range(count):
        generator = random.Random(copy)
        names: dict[str, str] = {}
        for words in map(split_words, read_lines(text)):
            for word in words:
                if word not in names:
                    names[word] = f"{word}_{copy}" if copy and generator.random() < 0.5 else word
            yield " ".join(names[word] for word in words) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train_de", type=Path, help="Multi30K's train.de, plain or gzipped")
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 20])
    parser.add_argument("--order", type=int, default=4)
    options = parser.parse_args()
    unit = yardstick(options.train_de)
    print("| copies | n-grams | CPU s | yardsticks | peak MB |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        text, arpa = Path(folder, "text"), Path(folder, "arpa")
        for count in options.copies:
            with text.open("w", encoding="utf-8") as stream:
                stream.writelines(copies_of(options.train_de, count))
            run = measure([sys.executable, "-c", _ESTIMATE, text, str(options.order), arpa])
            print(
                f"| {count} | {int(run.output):,} | {run.cpu_seconds:.1f} "
                f"| {run.cpu_seconds / unit:.1f} | {run.peak_mb:.0f} |"
            )


if __name__ == "__main__":
    main()
