"""The job that the decoding benchmarks time: the peers' system on Multi30K's test set."""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.measure import Measurement, measure
from benchmarks.yardstick import yardstick

JOINTDEC = (sys.executable, "-m", "jointdec")
# Under these weights a derivation has the score that the model's peer gives it.
PEER_WEIGHTS = {"hiero": "cdec.toml", "t2s": "travatar.toml"}


@dataclass(frozen=True)
class Workload:
    data: Path
    system: Path  # packed
    scratch: Path

    @property
    def sentences(self) -> Path:
        return self.data / "data/multi30k/test.en"

    @property
    def trees(self) -> Path:
        return self.data / "data/multi30k/test.en.tree"

    @cached_property
    def yardstick(self) -> float:
        return yardstick(self.data / "data/multi30k/train.de.gz")

    def command(self, models: str, *options: str, threads: int = 1) -> list[str]:
        """The command that decodes standard input with `models` into JSON lines."""
        command = [*JOINTDEC, "decode", "--system", str(self.system), "--models", models]
        if models in PEER_WEIGHTS:
            command += ["--weights", str(self.data / "peers" / PEER_WEIGHTS[models])]
        return [*command, "--format", "jsonl", "--threads", str(threads), *options]

    def decode(self, models: str, *options: str, threads: int = 1) -> Measurement:
        """Decode the whole test set, load included."""
        source = self.sentences if models == "hiero" else self.trees
        return measure([*self.command(models, *options, threads=threads), source])

    def write(self, name: str, lines: list[str]) -> Path:
        path = self.scratch / name
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return path


def score_sum(run: Measurement) -> float:
    return sum(float(json.loads(line)["score"]) for line in run.output.splitlines())


def add_workload_options(parser: argparse.ArgumentParser) -> None:
    data = os.environ.get("JOINTDEC_DATA")
    parser.add_argument(
        "--data",
        type=Path,
        default=data,
        required=data is None,
        metavar="DIR",
        help="the folder with peers/ and data/multi30k/ (default: $JOINTDEC_DATA)",
    )
    parser.add_argument(
        "--packed",
        type=Path,
        metavar="DIR",
        help="where the packed peers/ system is kept between runs; it is packed if missing",
    )


@contextmanager
def open_workload(arguments: argparse.Namespace) -> Iterator[Workload]:
    with tempfile.TemporaryDirectory() as scratch:
        system = arguments.packed or Path(scratch, "packed")
        if not (system / "jointdec.toml").exists():
            measure([*JOINTDEC, "pack", arguments.data / "peers", "--out", system])
        yield Workload(arguments.data, system, Path(scratch))
