"""A unit of CPU time that carries over between machines.

One yardstick is the CPU time of `gzip -9` on ten joined copies of Multi30K's `train.de`, as the
median of three runs. `python -m benchmarks.yardstick FILE` prints it.
"""

import argparse
import gzip
import statistics
import tempfile
from pathlib import Path

from benchmarks.measure import measure


def yardstick(train_de: Path, runs: int = 3) -> float:
    """Return the CPU seconds of one yardstick on this machine, under its present load."""
    with tempfile.TemporaryDirectory() as folder:
        joined = Path(folder, "joined")
        with (gzip.open if train_de.suffix == ".gz" else open)(train_de, "rb") as text:
            joined.write_bytes(text.read() * 10)
        command = ["gzip", "-9", "--stdout", str(joined)]
        return statistics.median(measure(command).cpu_seconds for _ in range(runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train_de", type=Path, help="Multi30K's train.de, plain or gzipped")
    print(f"{yardstick(parser.parse_args().train_de):.2f} s")


if __name__ == "__main__":
    main()
