"""Tune and score each kind of model alone, the string-targeted three, and all five.

Weights and outputs are kept in --work, and a finished step is never repeated.
"""

import argparse
import json
import re
import sys
from pathlib import Path

import jointdec
from benchmarks.measure import Command, Measurement, measure
from benchmarks.table_runs import scaled
from benchmarks.tables import print_table
from jointdec.evaluation.metrics import DEFAULT_TOKENIZER
from jointdec.store.weights import read_weights, write_weights

# Each set of models, with the sets whose tuned weights its tuning starts from.
RUNS = {
    **dict.fromkeys(["phrase", "hiero", "t2s", "s2t", "t2t"], ()),
    "phrase,hiero,t2s": ("hiero", "phrase", "t2s"),
    "phrase,hiero,t2s,s2t,t2t": ("phrase,hiero,t2s", "s2t", "t2t"),
}


class Runs:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._folder: Path = options.work

    def weights(self, models: str) -> Path:
        options, path = self._options, self._folder / f"{models}.toml"
        if not path.exists():
            flags = ["--source", options.dev_trees, "--refs", *options.dev_refs, "--out", path]
            flags += ["--tokenize", options.tokenize, "--iterations", str(options.iterations)]
            flags += ["--pop-limit", str(options.tuning_pop_limit), *self._start(models)]
            self._jointdec("tune", models, flags)
        return path

    def _start(self, models: str) -> Command:
        """The parts' weights at one LM weight. The first part decides the shared features."""
        start: dict[str, float] = {}
        for part in reversed(RUNS[models]):
            start |= scaled(read_weights(self.weights(part)), 1)
        if not start:
            return []
        write_weights(path := self._folder / f"{models}.start.toml", start)
        return ["--weights", path]

    def development_bleu(self, models: str) -> str:
        """As tuning measured it, under its pop limit."""
        return str(re.findall(r"BLEU ([\d.]+)", self.weights(models).read_text())[0])

    def test(self, models: str) -> tuple[float, float]:
        """BLEU, and sentences for each CPU second, loading included."""
        options = self._options
        output, record = (self._folder / f"{models}.{end}" for end in ("out", "json"))
        if not record.exists():
            flags = [options.test_trees, "--weights", self.weights(models)]
            done = self._jointdec("decode", models, flags)
            output.write_bytes(done.output)
            record.write_text(json.dumps(done.output.count(b"\n") / done.cpu_seconds))
        scores = jointdec.score(
            output, options.test_refs, metrics=["bleu"], tokenize=options.tokenize, resamples=0
        )
        return scores[0]["bleu"].score, json.loads(record.read_text())

    def _jointdec(self, command: str, models: str, flags: Command) -> Measurement:
        common = ["--system", self._options.system, "--models", models, "--threads", "1"]
        print("jointdec", command, *flags, *common, file=sys.stderr)
        return measure([sys.executable, "-m", "jointdec", command, *flags, *common])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--system", type=Path, required=True, help="with all five kinds")
    for split in ("dev", "test"):
        add(f"--{split}-trees", type=Path, required=True)
        add(f"--{split}-refs", type=Path, nargs="+", required=True)
    add("--tokenize", default=DEFAULT_TOKENIZER)
    add("--iterations", type=int, default=5)
    add("--tuning-pop-limit", type=int, default=20)
    add("--work", type=Path, required=True, help="a folder for this system's runs")
    add("--only", nargs="+", choices=RUNS, default=[*RUNS], metavar="MODELS")
    add("--tune-only", action="store_true")
    options = parser.parse_args()

    options.work.mkdir(parents=True, exist_ok=True)
    runs, rows = Runs(options), []
    for models in options.only:
        dev = runs.development_bleu(models)
        if not options.tune_only:
            test, speed = runs.test(models)
            rows.append([f"`{models}`", dev, f"{test:.2f}", f"{speed:.1f}"])
    if rows:
        header = ["models", "development BLEU", "test BLEU", "sentences a second"]
        print_table("Under mdd, with shared edges", header, rows)


if __name__ == "__main__":
    main()
